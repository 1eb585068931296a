// Package contexts reads a user's kubeconfig as a federation: a context for each cluster.
package contexts

import (
	"maps"
	"os"
	"path/filepath"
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

// Load reads the file at path, or merges those of a list written as in $KUBECONFIG. It reads no other.
func Load(path string) (*File, error) {
	paths := []string{path}
	if _, err := os.Stat(path); err != nil && path != "" {
		paths = filepath.SplitList(path)
	}
	// The loader passes over a file that is missing.
	for _, one := range paths {
		if _, err := os.Stat(one); err != nil {
			return nil, fault.BadInput("--kubeconfig: %w", err)
		}
	}
	raw, err := (&clientcmd.ClientConfigLoadingRules{Precedence: paths}).Load()
	if err != nil {
		return nil, fault.BadInput("--kubeconfig: %w", err)
	}
	return &File{Path: path, Raw: raw}, nil
}

// IsControlPlane reports whether a context has one of the two names that stand for the control plane.
func IsControlPlane(context string) bool { return context == controlPlane || context == upstreamName }

// Has reports whether a cluster has a context.
func (f *File) Has(cluster string) bool { return f.Raw.Contexts[f.context(cluster)] != nil }

func (f *File) context(cluster string) string {
	if cluster == controlPlane && f.Raw.Contexts[controlPlane] == nil {
		return upstreamName
	}
	return cluster
}

// Config returns the config of a cluster.
func (f *File) Config(cluster string) (*rest.Config, error) {
	if !f.Has(cluster) {
		if cluster == controlPlane {
			cluster += " or " + upstreamName
		}
		if len(f.Raw.Contexts) == 0 {
			return nil, fault.BadInput("%s has no context %s, nor any other", f.Path, cluster)
		}
		return nil, fault.BadInput("%s has no context %s, only: %s", f.Path, cluster, strings.Join(slices.Sorted(maps.Keys(f.Raw.Contexts)), ", "))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*f.Raw, f.context(cluster), &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fault.BadInput("%s: context %s: %w", f.Path, f.context(cluster), err)
	}
	config.QPS, config.Burst = 100, 200
	return config, nil
}

// Extract returns a kubeconfig with a context named after each of the clusters, which must all
// have one, and with no other cluster's credentials. The first is its current context.
func (f *File) Extract(clusters ...string) ([]byte, error) {
	extract := api.NewConfig()
	extract.CurrentContext = clusters[0]
	for _, name := range clusters {
		context := f.Raw.Contexts[f.context(name)]
		extract.Contexts[name], extract.Clusters[context.Cluster] = context, f.Raw.Clusters[context.Cluster]
		if user := f.Raw.AuthInfos[context.AuthInfo]; user != nil {
			extract.AuthInfos[context.AuthInfo] = user
		}
	}
	return clientcmd.Write(*extract)
}
