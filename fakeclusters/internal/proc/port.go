package proc

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
)

// Loopback is the only address that a federation listens on or dials.
const Loopback = "127.0.0.1"

// Port is a TCP port on Loopback.
type Port int

func (p Port) String() string { return strconv.Itoa(int(p)) }

// Address returns the host and port.
func (p Port) Address() string { return net.JoinHostPort(Loopback, p.String()) }

// Ports reserves free ports until the group closes. They lie below the range from which the kernel
// takes ports for outgoing connections, which could claim one while its server is down. Holding the
// UDP port of the same number keeps other fedrig runs off it.
func (g *Group) Ports(count int) ([]Port, error) {
	const first, last = 12000, 30000
	var ports []Port
	for tries := 0; len(ports) < count; tries++ {
		if tries == 1000 {
			return nil, errors.New("no free loopback port between 12000 and 30000")
		}
		port := Port(first + rand.IntN(last-first))
		reservation, err := net.ListenPacket("udp", port.Address())
		if err != nil {
			continue
		}
		g.Own(reservation)
		if probe, err := net.Listen("tcp", port.Address()); err == nil && probe.Close() == nil {
			ports = append(ports, port)
		}
	}
	return ports, nil
}
