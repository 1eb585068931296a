// Package binaries finds the programs of a federation, building them from Go modules on first use.
package binaries

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// The releases whose locks are embedded and built from one module.
const (
	DefaultKarmada    = "v1.18.2"
	DefaultKubernetes = "v1.35.4"
)

// The programs, by their upstream names.
const (
	Etcd                  = "etcd"
	KubeAPIServer         = "kube-apiserver"
	KubeControllerManager = "kube-controller-manager"
	KubeScheduler         = "kube-scheduler"
	ControllerManager     = "karmada-controller-manager"
	Scheduler             = "karmada-scheduler"
	Webhook               = "karmada-webhook"
	AggregatedAPIServer   = "karmada-aggregated-apiserver"
	Agent                 = "karmada-agent"
	Estimator             = "karmada-scheduler-estimator"
	Descheduler           = "karmada-descheduler"
)

var (
	kubernetesPrograms = []string{KubeAPIServer, KubeControllerManager, KubeScheduler}
	karmadaPrograms    = []string{ControllerManager, Scheduler, Webhook, AggregatedAPIServer}
)

// Request says which programs are wanted.
type Request struct {
	// Karmada is a version, a branch or a source folder; Kubernetes a version or a folder of programs.
	Karmada, Kubernetes string
	// Extras are Karmada programs beyond those that every federation runs.
	Extras   []string
	Progress io.Writer
}

// Program is one executable.
type Program struct {
	Name, Path string
	// Help is what it prints for --help, from which a release's flags and gates are known.
	Help string

	// build tells this file from any that is put in its place.
	cache, build string
}

// Set is the programs of one federation.
type Set struct {
	Karmada, Kubernetes string
	Programs            map[string]Program
	Manifests           Manifests
}

// CacheDir returns the folder under which built programs are kept.
func CacheDir() (string, error) {
	if dir := os.Getenv("FEDRIG_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder; set FEDRIG_CACHE: %w", err)
	}
	return filepath.Abs(filepath.Join(dir, "fedrig"))
}

// Resolve returns the programs, building those that the cache lacks or holds damaged.
func Resolve(ctx context.Context, request Request) (*Set, error) {
	cache, err := CacheDir()
	if err != nil {
		return nil, err
	}
	kubernetes, err := kubernetesSource(ctx, cache, request.Kubernetes)
	if err != nil {
		return nil, err
	}
	karmada, err := karmadaSource(ctx, cache, request.Karmada)
	if err != nil {
		return nil, err
	}
	builder := builder{progress: request.Progress}
	if builder.progress == nil {
		builder.progress = io.Discard
	}
	paths := map[string]string{}
	// Karmada goes first: it is the likeliest to be mistyped, and should fail before the long wait.
	for _, want := range []struct {
		source   *source
		programs []string
	}{
		{karmada, slices.Concat(karmadaPrograms, request.Extras)},
		{kubernetes, kubernetesPrograms},
		{etcdSource(cache, kubernetes), []string{Etcd}},
	} {
		if err := builder.ensure(ctx, want.source, want.programs); err != nil {
			return nil, err
		}
		for _, name := range want.programs {
			paths[name] = filepath.Join(want.source.dir, name)
		}
	}

	set := &Set{Karmada: karmada.version, Kubernetes: kubernetes.version, Programs: map[string]Program{}}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		info, err := os.Stat(paths[name])
		if err != nil {
			return nil, err
		}
		program := Program{Name: name, Path: paths[name], cache: cache, build: fmt.Sprint(info.Size(), info.ModTime().UnixNano())}
		if program.Help, err = helpText(ctx, program); err != nil {
			return nil, err
		}
		set.Programs[name] = program
	}
	set.Manifests, err = readManifests(karmada.dir)
	return set, err
}
