package fakeclusters

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/fedrig/fedrig/fakeclusters/internal/karmada"
	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
	"github.com/fedrig/fedrig/internal/fault"
)

// ControlPlane is the name of Karmada's own cluster.
const ControlPlane = karmada.Name

var errClosed = errors.New("the federation was closed")

// Federation is a control plane and its members.
type Federation struct {
	release  Release
	started  time.Time
	group    *proc.Group
	members  []string
	clusters map[string]kube.Cluster
	links    map[string]*karmada.Link
	flags    map[string][]string

	life context.Context
	end  context.CancelCauseFunc

	mu     sync.Mutex
	joined map[string]bool
}

// Crash is the error of a Karmada component that exited by itself.
type Crash struct {
	Cluster, Component string
	cause              error
}

func (c *Crash) Error() string { return c.cause.Error() }

// Release says what the federation runs.
func (f *Federation) Release() Release { return f.release }

// Started returns when the federation's first process was started.
func (f *Federation) Started() time.Time { return f.started }

// Flags returns, by component, the flags that make it behave otherwise than its release's defaults.
func (f *Federation) Flags() map[string][]string { return maps.Clone(f.flags) }

// Members returns the names of all members, joined or not.
func (f *Federation) Members() []string { return slices.Clone(f.members) }

// Joined returns the names of the members that are part of the federation now.
func (f *Federation) Joined() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(f.Members(), func(name string) bool { return !f.joined[name] })
}

// Config returns an administrator's config for a cluster. Writes made with it count as a step's
// own, so they are never churn.
func (f *Federation) Config(cluster string) (*rest.Config, error) {
	return f.config(cluster, pki.Steps())
}

// ConfigFor returns a config for a controller under test. Its writes are recorded under the name
// writer, and are judged like those of any other controller.
func (f *Federation) ConfigFor(cluster, writer string) (*rest.Config, error) {
	return f.config(cluster, pki.Writer(writer))
}

func (f *Federation) config(name string, user pki.User) (*rest.Config, error) {
	cluster, found := f.clusters[name]
	if !found {
		return nil, fault.BadInput("no cluster %q: there are %s and %s", name, ControlPlane, strings.Join(f.members, ", "))
	}
	return cluster.Config(user)
}

// Kubeconfig returns the path of a kubeconfig with a context for each cluster, named after it.
func (f *Federation) Kubeconfig() string { return f.group.Path("admin.kubeconfig") }

// LogDir returns the folder that holds the components' logs, in a folder for each cluster.
func (f *Federation) LogDir() string { return f.group.LogPath() }

// AuditLogs returns the files of a cluster's audit events. An existing federation has none.
func (f *Federation) AuditLogs(cluster string) []string {
	if c, found := f.clusters[cluster]; found {
		return c.AuditLogs()
	}
	return nil
}

// Err returns nil until the disk is full or a component exits by itself, and then says which, with
// the tail of its log. For one of Karmada's, the error is a *Crash.
func (f *Federation) Err() error {
	if cause := context.Cause(f.life); !errors.Is(cause, errClosed) {
		return cause
	}
	return nil
}

// Guard returns a context that also ends, with Err as its cause, when the federation does.
func (f *Federation) Guard(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(f.life, func() { cancel(context.Cause(f.life)) })
	return ctx, func() { stop(); cancel(nil) }
}

// supervise ends the federation when a component exits, or the disk is full.
func (f *Federation) supervise() {
	for f.life.Err() == nil {
		select {
		case exit := <-f.group.Exits():
			f.end(classify(exit))
		case <-time.After(250 * time.Millisecond):
			if err := f.group.CheckDisk(); err != nil {
				f.end(err)
			}
		case <-f.life.Done():
		}
	}
}

func classify(exit *proc.Exit) error {
	if strings.HasPrefix(exit.Program, "karmada-") && !exit.MachineFault() {
		return &Crash{Cluster: exit.Cluster, Component: exit.Program, cause: exit}
	}
	return exit
}

// Close ends every process and removes the federation's folder, logs included.
func (f *Federation) Close() error {
	f.end(errClosed)
	if err := f.group.Close(); err != nil {
		return fmt.Errorf("closing the federation: %w", err)
	}
	return nil
}
