package proc

import (
	"io"
	"net"
	"sync"
)

// Relay forwards a loopback port to a server, as a link that can be cut.
type Relay struct {
	Port   Port
	target string

	mu       sync.Mutex
	listener net.Listener
	open     map[*net.TCPConn]bool
}

// NewRelay starts a relay to target, a host and port.
func (g *Group) NewRelay(target string) (*Relay, error) {
	ports, err := g.Ports(1)
	if err != nil {
		return nil, err
	}
	r := &Relay{Port: ports[0], target: target, open: map[*net.TCPConn]bool{}}
	g.Own(r)
	return r, r.Open()
}

// Open accepts connections again after Close.
func (r *Relay) Open() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listener != nil {
		return nil
	}
	listener, err := net.Listen("tcp", r.Port.Address())
	if err != nil {
		return err
	}
	r.listener = listener
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.forward(client.(*net.TCPConn))
		}
	}()
	return nil
}

// Close resets the open connections and refuses new ones.
func (r *Relay) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listener == nil {
		return nil
	}
	err := r.listener.Close()
	r.listener = nil
	for client := range r.open {
		reset(client)
	}
	clear(r.open)
	return err
}

func (r *Relay) forward(client *net.TCPConn) {
	server, err := net.Dial("tcp", r.target)
	if err != nil {
		reset(client)
		return
	}
	defer func() { _ = server.Close() }()
	r.mu.Lock()
	cut := r.listener == nil
	r.open[client] = true
	r.mu.Unlock()
	if cut {
		reset(client)
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
	_ = client.Close()
	r.mu.Lock()
	delete(r.open, client)
	r.mu.Unlock()
}

func reset(connection *net.TCPConn) {
	_ = connection.SetLinger(0)
	_ = connection.Close()
}
