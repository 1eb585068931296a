package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
)

// seeded are etcd's folders of what every start of an API server would write again. None of it
// holds an address, a key or a cluster's identity.
var seeded = []string{
	"clusterroles", "clusterrolebindings", "roles", "rolebindings", "flowschemas", "prioritylevelconfigurations",
	"priorityclasses", "apiregistration.k8s.io/apiservices", "apiextensions.k8s.io/customresourcedefinitions",
}

// An object's own UID comes before any other in its stored form, JSON or protobuf.
var storedUID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// Seed is the standard objects of a new cluster, kept in the cache by one start for the next.
// The API server still checks each of them as it starts.
type Seed struct {
	site   *Site
	prefix string
	memo   binaries.Memo
}

// Seed returns the seed for this build of the server, its user's flags and their files, and the
// manifests that are installed before Gather. fedrig's own flags must change no seeded object.
func (a *APIServer) Seed(manifests ...string) Seed {
	args, files := a.site.userArgs(a.Name, binaries.KubeAPIServer)
	inputs := slices.Concat(seeded, args, manifests)
	for _, file := range files {
		content, _ := os.ReadFile(file) // The server will say what is wrong with one that cannot be read.
		inputs = append(inputs, string(content))
	}
	return Seed{site: a.site, prefix: etcdPrefix(a.Name), memo: a.site.Programs[binaries.KubeAPIServer].Memo("seeds", inputs...)}
}

// Plant writes the objects to etcd, before the server starts, and reports whether the cache had them.
func (s Seed) Plant(ctx context.Context) (bool, error) {
	var entries []keyValue
	content, found := s.memo.Load()
	if usable := found && json.Unmarshal(content, &entries) == nil && len(entries) > 0; !usable {
		return false, nil
	}
	for i, entry := range entries {
		entries[i].Key = append([]byte(s.prefix), entry.Key...)
		if at := storedUID.FindIndex(entry.Value); at != nil {
			copy(entry.Value[at[0]:at[1]], uuid.NewUUID())
		}
	}
	if err := s.site.etcd.put(ctx, entries); err != nil {
		return false, fmt.Errorf("filling %s: %w", s.prefix, err)
	}
	return true, nil
}

// Gather keeps the objects of a server that is ready, and that nothing else has written to yet.
func (s Seed) Gather(ctx context.Context) error {
	// Members share a seed, so one reads it for all.
	if _, taken := s.site.gathered.LoadOrStore(s.memo, true); taken {
		return nil
	}
	var entries []keyValue
	for _, folder := range seeded {
		found, err := s.site.etcd.list(ctx, s.prefix+"/"+folder)
		if err != nil {
			return fmt.Errorf("reading %s: %w", s.prefix, err)
		}
		for _, entry := range found {
			entries = append(entries, keyValue{Key: bytes.TrimPrefix(entry.Key, []byte(s.prefix)), Value: entry.Value})
		}
	}
	content, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	// A cache that cannot be written only makes the next start slower.
	_ = s.memo.Store(content)
	return nil
}
