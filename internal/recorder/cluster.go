package recorder

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/await"
)

// unrecorded are heartbeats and book-keeping, which change all the time and mean nothing here.
var unrecorded = []string{"events", "events.events.k8s.io", "leases.coordination.k8s.io", "ipaddresses.networking.k8s.io"}

type cluster struct {
	Source
	recorder *Recorder
	http     *http.Client
	client   *discovery.DiscoveryClient
	logs     []*auditLog
	probe    singleflight.Group
	// discovering lets one discovery run at a time.
	discovering sync.Mutex

	// feeds is guarded by the recorder's lock. So is refused: the kinds that may not be read.
	feeds   map[schema.GroupResource]*feed
	refused map[schema.GroupResource]bool
}

func newCluster(r *Recorder, source Source) (*cluster, error) {
	config := rest.CopyConfig(source.Config)
	config.QPS, config.WarningHandler, config.DisableCompression = -1, rest.NoWarnings{}, true
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c := &cluster{Source: source, recorder: r, http: httpClient, feeds: map[schema.GroupResource]*feed{}, refused: map[schema.GroupResource]bool{}}
	if c.client, err = discovery.NewDiscoveryClientForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	for _, path := range source.AuditLogs {
		c.logs = append(c.logs, openAuditLog(path))
	}
	return c, nil
}

func (c *cluster) audited() bool { return len(c.logs) > 0 }

// discover starts a feed for each kind that has none. At the start, what the feeds find existed
// before; later, it has just been made.
func (c *cluster) discover(ctx context.Context, atStart bool) error {
	c.discovering.Lock()
	defer c.discovering.Unlock()
	r := c.recorder
	lists, err := c.client.ServerPreferredResources()
	// An aggregated API that is down, as metrics servers often are, holds nothing to watch.
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return err
	}
	var refused []string
	listing, ctx := errgroup.WithContext(ctx)
	listing.SetLimit(8)
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			continue
		}
		for _, resource := range list.APIResources {
			f := &feed{cluster: c, resource: version.WithResource(resource.Name), kind: resource.Kind, objects: map[objectKey]*state{}}
			name := f.resource.GroupResource()
			r.mu.Lock()
			known := c.feeds[name] != nil || c.refused[name]
			r.mu.Unlock()
			if known || !slices.Contains(resource.Verbs, "watch") || slices.Contains(unrecorded, name.String()) ||
				r.options.Watch != nil && !r.options.Watch(c.Name, version.Group, resource.Kind) {
				continue
			}
			listing.Go(func() error {
				err := f.list(ctx, atStart)
				essential := (recording.Scope{Kinds: recording.DefaultKinds()}).Contains(f.ref(objectKey{}))
				r.mu.Lock()
				defer r.mu.Unlock()
				switch {
				case apierrors.IsForbidden(err) && !essential:
					c.refused[name], refused = true, append(refused, name.String())
				case err != nil:
					return fmt.Errorf("listing %s: %w", name, err)
				default:
					c.feeds[name] = f
					r.running.Go(f.follow)
				}
				return nil
			})
		}
	}
	err = listing.Wait()
	if len(refused) > 0 {
		slices.Sort(refused)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.notes = append(r.notes, fmt.Sprintf("In %s these may not be read, and are not recorded: %s.", c.Name, strings.Join(refused, ", ")))
	}
	return err
}

// discoverKind follows a change to a CRD. Discovery lags behind it, so it is asked until it agrees.
func (c *cluster) discoverKind(crd string) {
	r, name := c.recorder, schema.ParseGroupResource(crd)
	ctx, cancel := context.WithTimeout(r.life, 10*time.Second)
	defer cancel()
	// A CRD that is never established has no objects to miss.
	_ = await.Until(ctx, func(ctx context.Context) error {
		r.mu.Lock()
		known := c.feeds[name] != nil || c.refused[name]
		r.mu.Unlock()
		if known {
			return nil
		}
		return fmt.Errorf("%s is not watched yet: %w", name, c.discover(ctx, false))
	})
}

// awaitServer returns when the API server answers again. All of a cluster's feeds share one probe.
func (c *cluster) awaitServer(ctx context.Context) {
	_, _, _ = c.probe.Do("", func() (any, error) {
		for await.Sleep(ctx, 100*time.Millisecond) == nil {
			if c.client.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error() == nil {
				break
			}
		}
		return nil, nil
	})
}
