// Package contexts reads a user's kubeconfig as a federation: a context for each cluster.
package contexts

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/fedrig/fedrig/internal/fault"
)

const (
	controlPlane = "karmada"
	// upstreamName is what Karmada's own set-up calls the control plane's context.
	upstreamName = "karmada-apiserver"
)

// File is a kubeconfig.
type File struct {
	Path string
	Raw  *api.Config
}

// Load reads the file at path, and no other.
func Load(path string) (*File, error) {
	raw, err := clientcmd.LoadFromFile(path)
	if err == nil {
		err = clientcmd.ResolveLocalPaths(raw)
	}
	if err != nil {
		return nil, fault.BadInput("--kubeconfig %s: %w", path, err)
	}
	return &File{Path: path, Raw: raw}, nil
}

// Context returns the name of a cluster's context.
func (f *File) Context(cluster string) string {
	if cluster == controlPlane && f.Raw.Contexts[controlPlane] == nil {
		return upstreamName
	}
	return cluster
}

// Config returns the config of a cluster.
func (f *File) Config(cluster string) (*rest.Config, error) {
	if f.Raw.Contexts[f.Context(cluster)] == nil {
		if cluster == controlPlane {
			cluster += " or " + upstreamName
		}
		return nil, fault.BadInput("%s has no context %s, only: %s", f.Path, cluster, strings.Join(slices.Sorted(maps.Keys(f.Raw.Contexts)), ", "))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*f.Raw, f.Context(cluster), &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fault.BadInput("%s: context %s: %w", f.Path, f.Context(cluster), err)
	}
	config.QPS, config.Burst = 100, 200
	return config, nil
}
