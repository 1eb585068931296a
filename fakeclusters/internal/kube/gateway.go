package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
)

// gateway is etcd's JSON API. For two calls, etcd's own client would put gRPC into every program
// that imports fedrig.
type gateway struct {
	client *http.Client
	url    string
}

type keyValue struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

func newGateway(group *proc.Group, authority *pki.Authority, port proc.Port) (*gateway, error) {
	config, err := authority.Config(port.Address(), pki.User{})
	if err != nil {
		return nil, err
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	group.Own(proc.CloserFunc(func() { utilnet.CloseIdleConnectionsFor(client.Transport) }))
	return &gateway{client: client, url: config.Host}, nil
}

// list returns what is under the folder.
func (g *gateway) list(ctx context.Context, folder string) ([]keyValue, error) {
	// "0" is the character after "/".
	answer, err := g.call(ctx, "range", map[string][]byte{"key": []byte(folder + "/"), "range_end": []byte(folder + "0")})
	if err != nil {
		return nil, err
	}
	var found struct {
		KVs []keyValue `json:"kvs"`
	}
	err = json.Unmarshal(answer, &found)
	return found.KVs, err
}

func (g *gateway) put(ctx context.Context, entries []keyValue) error {
	// Within etcd's limits for a transaction.
	const maxEntries, maxBytes = 128, 1 << 20
	type operation struct {
		Put keyValue `json:"request_put"`
	}
	for len(entries) > 0 {
		var batch []operation
		size := 0
		for _, entry := range entries {
			if size += len(entry.Key) + len(entry.Value); len(batch) == maxEntries || size > maxBytes && len(batch) > 0 {
				break
			}
			batch = append(batch, operation{entry})
		}
		if _, err := g.call(ctx, "txn", map[string][]operation{"success": batch}); err != nil {
			return err
		}
		entries = entries[len(batch):]
	}
	return nil
}

func (g *gateway) call(ctx context.Context, method string, body any) ([]byte, error) {
	content, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.url+"/v3/kv/"+method, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	response, err := g.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("etcd's %s: %s: %s", method, response.Status, answer)
	}
	return answer, err
}
