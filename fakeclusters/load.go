package fakeclusters

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
)

// Load is how much work the controllers have been given and have yet to finish.
type Load struct {
	Given int64
	// Busy names the queues with work outstanding.
	Busy []string
	// Partial is set when some controllers are out of fedrig's sight.
	Partial bool
}

// Load reads the work queues of the running controllers. The queue that polls members' status is
// left out, since it never rests.
func (f *Federation) Load(ctx context.Context) (Load, error) {
	return f.loadOf(ctx, func(*proc.Process) bool { return true })
}

// LoadAfter is Load without the kube-controller-managers that had nothing to do in earlier. They
// are the costliest to read, and there is one for each cluster.
func (f *Federation) LoadAfter(ctx context.Context, earlier Load) (Load, error) {
	return f.loadOf(ctx, func(p *proc.Process) bool {
		return p.Program.Name != binaries.KubeControllerManager ||
			slices.ContainsFunc(earlier.Busy, func(queue string) bool { return strings.HasPrefix(queue, queuePrefix(p)) })
	})
}

// queuePrefix begins the names that Load.Busy gives a process's queues.
func queuePrefix(p *proc.Process) string { return p.Name() + ": " }

func (f *Federation) loadOf(ctx context.Context, wanted func(*proc.Process) bool) (Load, error) {
	controllers := slices.DeleteFunc(f.group.Processes(), func(p *proc.Process) bool { return p.Queues == nil || !p.Running() || !wanted(p) })
	queues := make([]map[string]proc.Queue, len(controllers))
	var reading errgroup.Group
	reading.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, process := range controllers {
		reading.Go(func() (err error) {
			if queues[i], err = process.Queues.Queues(ctx); err != nil {
				return fmt.Errorf("reading the queues of %s: %w", process.Name(), err)
			}
			return nil
		})
	}
	err := reading.Wait()

	load := Load{Partial: f.release.Backend != Fake}
	for i, process := range controllers {
		for name, queue := range queues[i] {
			if name == "cluster-status-controller" || name == "cluster" {
				continue
			}
			load.Given += queue.Added
			if queue.Added != queue.Done {
				load.Busy = append(load.Busy, queuePrefix(process)+name)
			}
		}
	}
	return load, err
}
