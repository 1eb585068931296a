package proc

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// NewClient returns an HTTP client for components' health and metrics ports.
func (g *Group) NewClient(caPEM []byte) *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(caPEM)
	// Compression would cost the component more than loopback saves.
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableCompression: true}
	g.Own(CloserFunc(transport.CloseIdleConnections))
	return &http.Client{Transport: transport, Timeout: 20 * time.Second}
}

// CloserFunc makes a function an io.Closer.
type CloserFunc func()

// Close calls the function.
func (f CloserFunc) Close() error { f(); return nil }

// Probe returns a check that url answers 200.
func Probe(client *http.Client, url string) func(context.Context) error {
	return func(ctx context.Context) error {
		return get(ctx, client, url, func(body io.Reader) error {
			_, err := io.Copy(io.Discard, body)
			return err
		})
	}
}

func get(ctx context.Context, client *http.Client, url string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", url, response.Status)
	}
	return read(response.Body)
}

// Metrics is a component's Prometheus endpoint.
type Metrics struct {
	Client *http.Client
	URL    string
}

// Queue counts the items that one work queue was given and has finished.
type Queue struct{ Added, Done int64 }

// Queues returns the component's work queues by name.
func (m *Metrics) Queues(ctx context.Context) (queues map[string]Queue, err error) {
	err = get(ctx, m.Client, m.URL, func(body io.Reader) error {
		queues, err = parseQueues(body)
		return err
	})
	return queues, err
}

// Working tells a manager whose controllers run from one that only answers /healthz.
func (m *Metrics) Working(ctx context.Context) error {
	queues, err := m.Queues(ctx)
	if err != nil {
		return err
	}
	for _, queue := range queues {
		if queue.Done > 0 {
			return nil
		}
	}
	return fmt.Errorf("none of its %d queues has been worked on", len(queues))
}

// parseQueues picks a few series out of thousands, many times a second; a full parser would be the
// larger part of fedrig's own CPU. Some releases publish no queues, and for those the controllers'
// own counts stand in.
func parseQueues(metrics io.Reader) (map[string]Queue, error) {
	queues, controllers := map[string]Queue{}, map[string]Queue{}
	lines := bufio.NewScanner(metrics)
	lines.Buffer(make([]byte, 32<<10), bufio.MaxScanTokenSize)
	for lines.Scan() {
		series, labelled, _ := bytes.Cut(lines.Bytes(), []byte("{"))
		into, label, weight := queues, `name="`, Queue{}
		switch string(series) {
		case "workqueue_adds_total":
			weight.Added = 1
		case "workqueue_work_duration_seconds_count":
			weight.Done = 1
		case "controller_runtime_active_workers":
			into, label, weight = controllers, `controller="`, Queue{Added: 1}
		case "controller_runtime_reconcile_total":
			into, label, weight = controllers, `controller="`, Queue{Added: 1, Done: 1}
		default:
			continue
		}
		rest := string(labelled)
		_, name, _ := strings.Cut(rest, label)
		name, _, _ = strings.Cut(name, `"`)
		value, err := strconv.ParseFloat(rest[strings.LastIndex(rest, " ")+1:], 64)
		if err != nil {
			return nil, fmt.Errorf("metric %q: %w", lines.Text(), err)
		}
		into[name] = Queue{Added: into[name].Added + weight.Added*int64(value), Done: into[name].Done + weight.Done*int64(value)}
	}
	if len(queues) == 0 {
		return controllers, lines.Err()
	}
	return queues, lines.Err()
}
