// Package fakeclusters starts, alters and stops one Karmada federation: the real programs, as
// loopback processes, with simulated or kind members. It can also attach to one that exists.
package fakeclusters

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/kind"
	"github.com/fedrig/fedrig/internal/engine"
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
	// NodeImage is the image of kind members' nodes. The default is kind's own.
	NodeImage string
	// Kubeconfig names an existing federation, to be used instead of starting one.
	Kubeconfig string
	// Federation describes the members and components, as in a scenario.
	Federation scenarios.Federation
	// Progress is told of builds.
	Progress io.Writer
}

// Release says what a federation runs.
type Release struct {
	// Kubernetes is the members' version; for kind members, the one in their image's tag.
	Karmada, Kubernetes string
	Backend             Backend
}

// CacheDir returns the folder that holds the built programs: $FEDRIG_CACHE, or else fedrig in the
// user's cache folder.
func CacheDir() (string, error) { return binaries.CacheDir() }

// Prepare builds the programs that options need and the cache lacks, and starts nothing.
func Prepare(ctx context.Context, options Options) (Release, error) {
	if err := options.check(); err != nil {
		return Release{}, err
	}
	if options.Kubeconfig != "" {
		return existingRelease(ctx, options)
	}
	found, err := options.resolve(ctx)
	return found.release, err
}

func (o Options) check() error {
	switch {
	case o.Backend == Existing && o.Kubeconfig != "":
	case o.Backend != "" && o.Backend != Fake && o.Backend != Kind:
		return fault.BadInput("unknown backend %q: use fake or kind", o.Backend)
	}
	switch {
	case o.NodeImage != "" && o.Backend != Kind:
		return fault.BadInput("a node image is for --backend kind only")
	case strings.HasPrefix(o.NodeImage, "-") || strings.ContainsFunc(o.NodeImage, unicode.IsSpace):
		return fault.BadInput("%q is not the name of a node image", o.NodeImage)
	}
	return nil
}

// means are what a federation is started with.
type means struct {
	set     *binaries.Set
	release Release
	// engine is the container engine of kind members.
	engine string
}

func (o Options) resolve(ctx context.Context) (found means, err error) {
	// Before the build, which takes minutes.
	if o.Backend == Kind {
		if found.engine, err = engine.Find(ctx); err != nil {
			return means{}, fmt.Errorf("%w.\n%s", err, engine.Remedy)
		}
	}
	found.set, err = binaries.Resolve(ctx, binaries.Request{Karmada: o.Karmada, Kubernetes: o.Kubernetes, Extras: extras(o.Federation), Progress: o.Progress})
	if err != nil {
		return means{}, err
	}
	found.release = Release{Karmada: found.set.Karmada, Kubernetes: found.set.Kubernetes, Backend: cmp.Or(o.Backend, Fake)}
	if o.Backend == Kind {
		found.release.Kubernetes = kind.Version(cmp.Or(o.NodeImage, kind.DefaultImage))
	}
	return found, nil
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
