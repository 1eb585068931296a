// Package recorder turns running clusters into a stream of recording entries. Watches say what
// happened, and audit logs, where there are any, say who did it.
package recorder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/redact"
)

// Source is a cluster to record.
type Source struct {
	Name      string
	Config    *rest.Config
	AuditLogs []string
}

// Options say what to record, and where to.
type Options struct {
	Sources []Source
	// OneEtcd is set when resourceVersion orders changes across the clusters.
	OneEtcd  bool
	Redactor *redact.Redactor
	// Watch, if set, chooses the kinds to watch, and Keep the objects of those to record.
	Watch func(cluster, group, kind string) bool
	Keep  func(ref recording.Ref, object []byte) bool
	// Emit receives the entries in order, one call at a time.
	Emit func(recording.Entry)
}

// Recorder follows clusters until it is closed.
type Recorder struct {
	options  Options
	clusters []*cluster
	life     context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu sync.Mutex
	// pending are changes that wait for their writer, or for slower watches to fall in line.
	pending []*observed
	// writes are audit entries that wait for their change.
	writes   map[objectKey][]*write
	activity activity
	began    time.Time
	lastSeq  int64
	lastTime time.Time
	notes    []string
	// serviceDeletes remembers the latest delete, since its Endpoints go without an audit entry.
	serviceDeletes map[objectKey]*write
}

// Start lists the clusters and returns once every kind is being watched. Nothing is emitted before Begin.
func Start(ctx context.Context, options Options) (*Recorder, error) {
	r := &Recorder{options: options, writes: map[objectKey][]*write{}, serviceDeletes: map[objectKey]*write{}}
	r.life, r.stop = context.WithCancel(context.Background())
	for _, source := range options.Sources {
		c, err := newCluster(r, source)
		if err != nil {
			r.halt()
			return nil, err
		}
		r.clusters = append(r.clusters, c)
	}
	listing, ctx := errgroup.WithContext(ctx)
	listing.SetLimit(8)
	for _, c := range r.clusters {
		listing.Go(func() error {
			if err := c.discover(ctx, true); err != nil {
				return fmt.Errorf("recording %s: %w", c.Name, err)
			}
			return nil
		})
	}
	if err := listing.Wait(); err != nil {
		r.halt()
		return nil, err
	}
	return r, nil
}

// Begin emits the header, with notes on what cannot be seen, and starts the flow of changes.
func (r *Recorder) Begin(header recording.Header) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.began = time.Now()
	header.Notes = slices.Concat(header.Notes, r.notes)
	if slices.ContainsFunc(r.clusters, func(c *cluster) bool { return !c.audited() }) {
		header.Notes = append(header.Notes, "There is no audit log, so writers come from managedFields. Who deleted an object or only removed a field is unknown, and refused and no-op writes are not seen.")
	}
	r.options.Emit(recording.Entry{Header: &header})
	r.running.Go(func() {
		for await.Sleep(r.life, 250*time.Millisecond) == nil {
			r.mu.Lock()
			r.flush(time.Now().Add(-reorderWindow))
			r.mu.Unlock()
		}
	})
}

// CatchUp waits until all that has happened so far has been emitted.
func (r *Recorder) CatchUp(ctx context.Context) error {
	for cutoff := time.Now(); ; {
		r.mu.Lock()
		done := r.flush(cutoff)
		r.mu.Unlock()
		if done {
			return nil
		}
		if err := await.Sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
}

// Mark emits an entry after all that has happened so far.
func (r *Recorder) Mark(entry recording.Entry) {
	// Every wait inside is bounded, and a recording should be whole even after an interrupt.
	_ = r.CatchUp(context.Background())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.options.Emit(entry)
}

// AwaitWatches waits until a cluster that was down is being watched again.
func (r *Recorder) AwaitWatches(ctx context.Context, name string) error {
	return await.Until(ctx, func(context.Context) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, c := range r.clusters {
			for _, f := range c.feeds {
				if c.Name == name && f.broken != nil {
					return fmt.Errorf("watching %s in %s: %w", f.kind, name, f.broken)
				}
			}
		}
		return nil
	})
}

// Count returns how many objects in scope exist now, leaving out the DNS Service of real clusters.
func (r *Recorder) Count(scope recording.Scope) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	count := 0
	for _, c := range r.clusters {
		for _, f := range c.feeds {
			for key := range f.objects {
				if dns := key.namespace == "kube-system" && strings.HasPrefix(key.name, "kube-dns"); !dns && scope.Contains(f.ref(key)) {
					count++
				}
			}
		}
	}
	return count
}

// Watches reports whether any kind in scope is being watched.
func (r *Recorder) Watches(scope recording.Scope) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.clusters {
		for _, f := range c.feeds {
			if scope.Contains(f.ref(objectKey{})) {
				return true
			}
		}
	}
	return false
}

// Close emits what is outstanding and then end, and stops watching.
func (r *Recorder) Close(end recording.End) {
	_ = r.CatchUp(context.Background())
	r.mu.Lock()
	for _, c := range r.clusters {
		// A local API server that is down can change nothing; another's may only be out of reach.
		for _, f := range c.feeds {
			if f.broken != nil && !r.options.OneEtcd {
				r.gap(f, "the watch was down at the end: %v", f.broken)
				break
			}
		}
	}
	r.mu.Unlock()
	r.halt()
	end.Time = time.Now()
	r.options.Emit(recording.Entry{End: &end})
}

func (r *Recorder) halt() {
	r.stop()
	r.running.Wait()
	for _, c := range r.clusters {
		c.http.CloseIdleConnections()
		for _, log := range c.logs {
			log.close()
		}
	}
}

func (r *Recorder) gap(f *feed, format string, args ...any) {
	r.options.Emit(recording.Entry{Gap: &recording.Gap{Time: time.Now(), Cluster: f.cluster.Name, Kind: f.kind, Message: fmt.Sprintf(format, args...)}})
}

var errExpired = errors.New("the watch has expired")
