// Package fakeclusters starts, alters and stops one Karmada federation: the real programs, as
// loopback processes, with simulated or kind members. It can also attach to one that exists.
package fakeclusters

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

// The releases that run unless others are named.
const (
	DefaultKarmada    = binaries.DefaultKarmada
	DefaultKubernetes = binaries.DefaultKubernetes
)

// Backend says what the members are.
type Backend string

// The backends. Existing is chosen by giving a kubeconfig.
const (
	Fake     Backend = "fake"
	Kind     Backend = "kind"
	Existing Backend = "existing"
)

// Options choose a federation. The zero value is two fake members under the default releases.
type Options struct {
	// Karmada is a version, a branch or a source folder.
	Karmada string
	// Kubernetes is a version or a folder of its programs.
	Kubernetes string
	Backend    Backend
	// Kubeconfig names an existing federation, to be used instead of starting one.
	Kubeconfig string
	// Federation describes the members and components, as in a scenario.
	Federation scenarios.Federation
	// Progress is told of builds.
	Progress io.Writer
}

// Release says what a federation runs.
type Release struct {
	Karmada, Kubernetes string
	Backend             Backend
}

// Prepare builds the programs that options need and the cache lacks, and starts nothing.
func Prepare(ctx context.Context, options Options) (Release, error) {
	if options.Kubeconfig != "" {
		return existingRelease(ctx, options)
	}
	_, release, err := options.resolve(ctx)
	return release, err
}

func (o Options) resolve(ctx context.Context) (*binaries.Set, Release, error) {
	backend := cmp.Or(o.Backend, Fake)
	if backend != Fake && backend != Kind {
		return nil, Release{}, fault.BadInput("unknown backend %q: use fake or kind", o.Backend)
	}
	set, err := binaries.Resolve(ctx, binaries.Request{Karmada: o.Karmada, Kubernetes: o.Kubernetes, Extras: extras(o.Federation), Progress: o.Progress})
	if err != nil {
		return nil, Release{}, err
	}
	return set, Release{Karmada: set.Karmada, Kubernetes: set.Kubernetes, Backend: backend}, nil
}

// extras returns the programs that only some federations run.
func extras(federation scenarios.Federation) []string {
	var programs []string
	if slices.ContainsFunc(federation.Members, func(m scenarios.Member) bool { return m.Mode == "pull" }) {
		programs = append(programs, binaries.Agent)
	}
	// The descheduler learns what is unschedulable from the estimators alone.
	if len(federation.Components) > 0 {
		programs = append(programs, binaries.Estimator)
	}
	if slices.Contains(federation.Components, binaries.Descheduler) {
		programs = append(programs, binaries.Descheduler)
	}
	return programs
}

// membersOf fills in what loading a scenario would have.
func membersOf(federation scenarios.Federation) []scenarios.Member {
	members := slices.Clone(federation.Members)
	if len(members) == 0 {
		members = []scenarios.Member{{Name: "member1"}, {Name: "member2"}}
	}
	for i := range members {
		if members[i].Nodes == nil {
			for n := range 3 {
				members[i].Nodes = append(members[i].Nodes, scenarios.Node{Name: fmt.Sprint("node-", n)})
			}
		}
	}
	return members
}
