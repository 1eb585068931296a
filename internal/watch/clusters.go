package watch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/contexts"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/recorder"
)

const answerLimit = 15 * time.Second

// member is a cluster's name, and that of its context.
type member struct{ name, context string }

// findSources returns the clusters to watch, all of which answer, and notes on those left out.
// It dials no context but the control plane's, its members' and those that were named.
func findSources(ctx context.Context, kubeconfig string, named []string) (sources []recorder.Source, notes []string, err error) {
	file, err := contexts.Load(kubeconfig)
	if err != nil {
		return nil, nil, err
	}
	members, err := parseMembers(named)
	if err != nil {
		return nil, nil, err
	}
	if file.Has(recording.ControlPlane) || slices.ContainsFunc(named, contexts.IsControlPlane) {
		plane, err := sourceOf(file, member{recording.ControlPlane, recording.ControlPlane})
		if err != nil {
			return nil, nil, err
		}
		if sources = append(sources, plane); len(members) == 0 {
			if members, notes, err = registeredMembers(ctx, file, plane); err != nil {
				return nil, nil, err
			}
		}
	} else if current := file.Raw.CurrentContext; len(members) == 0 {
		if current == "" {
			return nil, nil, fault.BadInput("%s has no context karmada or karmada-apiserver, and no current one: name one with --context", kubeconfig)
		}
		members = []member{{current, current}}
	}
	for _, m := range members {
		source, err := sourceOf(file, m)
		if err != nil {
			return nil, nil, err
		}
		sources = append(sources, source)
	}
	asking, ctx := errgroup.WithContext(ctx)
	for _, source := range sources {
		asking.Go(func() error {
			_, err := get(ctx, source, "/version")
			return err
		})
	}
	return sources, notes, asking.Wait()
}

// parseMembers reads values of the form [MEMBER=]CONTEXT.
func parseMembers(named []string) ([]member, error) {
	var members []member
	for _, value := range named {
		name, context, renamed := strings.Cut(value, "=")
		if !renamed {
			context = name
		}
		switch taken := func(m member) bool { return m.name == name || m.context == context }; {
		case contexts.IsControlPlane(value), slices.Contains(members, member{name, context}):
		case name == "" || context == "" || contexts.IsControlPlane(name) || contexts.IsControlPlane(context):
			return nil, fault.BadInput("--context %q: give a member's CONTEXT, or MEMBER=CONTEXT", value)
		case slices.ContainsFunc(members, taken):
			return nil, fault.BadInput("--context %q: that member or context was named before", value)
		default:
			members = append(members, member{name, context})
		}
	}
	return members, nil
}

func registeredMembers(ctx context.Context, file *contexts.File, plane recorder.Source) (members []member, notes []string, err error) {
	list, err := get(ctx, plane, "/apis/cluster.karmada.io/v1alpha1/clusters")
	if err != nil {
		return nil, nil, errors.Join(err, errors.New("to do without the list of members, name them with --context"))
	}
	var missing []string
	for _, name := range gjson.GetBytes(list, "items.#.metadata.name").Array() {
		if file.Has(name.Str) && !contexts.IsControlPlane(name.Str) {
			members = append(members, member{name.Str, name.Str})
		} else {
			missing = append(missing, name.Str)
		}
	}
	if len(missing) > 0 {
		notes = append(notes, fmt.Sprintf("These members have no context of their name, and are not watched: %s. See --context.", strings.Join(missing, ", ")))
	}
	return members, notes, nil
}

func sourceOf(file *contexts.File, m member) (recorder.Source, error) {
	config, err := file.Config(m.context)
	if err != nil {
		return recorder.Source{}, err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return recorder.Source{}, fault.BadInput("%s: context %s: %w", file.Path, m.context, err)
	}
	config.UserAgent = "fedrig-watch"
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return readOnly{next: next, prefix: strings.TrimSuffix(server.Path, "/")}
	})
	return recorder.Source{Name: m.name, Config: config}, nil
}

func get(ctx context.Context, source recorder.Source, path string) ([]byte, error) {
	client, err := discovery.NewDiscoveryClientForConfig(source.Config)
	if err != nil {
		return nil, fault.BadInput("the context of %s: %w", source.Name, err)
	}
	body, err := client.RESTClient().Get().AbsPath(path).Timeout(answerLimit).DoRaw(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading %s of %s: %w", path, source.Name, err)
	}
	return body, nil
}
