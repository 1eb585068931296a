// Package batch runs a selection of scenarios side by side, each into a folder of its own.
package batch

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/machine"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/reports"
	"github.com/fedrig/fedrig/scenarios"
)

// Batch says how scenarios are run.
type Batch struct {
	harness.Options
	// Out is a claimed result folder.
	Out string
	// Repeat is how often each scenario runs, and Parallel how many at once; 0 picks by the machine.
	Repeat, Parallel int
	// Started, if set, is told of each run, and returns what is to see its entries and its end.
	Started func(label string) (observe func(recording.Entry), finished func(reports.Entry))
}

// Run returns an entry for each run, in the order given. After ctx has ended, no more are begun.
func (b Batch) Run(ctx context.Context, selected []*scenarios.Scenario) []reports.Entry {
	repeats := max(1, b.Repeat)
	entries := make([]reports.Entry, len(selected)*repeats)
	slots := semaphore.NewWeighted(int64(b.parallel()))
	memory := machine.Memory()
	room := semaphore.NewWeighted(memory)
	var running sync.WaitGroup
	for i := range entries {
		scenario, repeat := selected[i/repeats], i%repeats+1
		if repeats == 1 {
			repeat = 0
		}
		// One that is too large for the machine runs alone, and is refused there.
		need := min(memory, machine.Footprint(len(scenario.Spec.Federation.Members)))
		if slots.Acquire(ctx, 1) != nil || room.Acquire(ctx, need) != nil {
			entries = entries[:i]
			break
		}
		entry := &entries[i]
		running.Go(func() {
			defer slots.Release(1)
			defer room.Release(need)
			*entry = b.One(ctx, scenario, repeat)
		})
	}
	running.Wait()
	return entries
}

func (b Batch) parallel() int {
	switch {
	case b.Parallel > 0:
		return b.Parallel
	case b.Keep != nil || b.Kubeconfig != "" || b.Backend == fakeclusters.Kind:
		return 1
	}
	return machine.Federations()
}

// One runs a scenario once. Repeat numbers the run, or is 0 if there is no other.
func (b Batch) One(ctx context.Context, scenario *scenarios.Scenario, repeat int) reports.Entry {
	entry := reports.Entry{Description: scenario.Spec.Description, Links: scenario.Spec.Links, Repeat: repeat, Command: b.command(scenario)}
	label := scenario.Metadata.Name
	if repeat > 0 {
		label = fmt.Sprint(label, ".", repeat)
	}
	options := b.Options
	options.Trust = b.Trust || scenario.Path == ""
	finished := func(reports.Entry) {}
	if b.Started != nil {
		options.Observe, finished = b.Started(label)
	}
	var err error
	if options.Dir, err = outdir.Folder(b.Out, label); err != nil {
		entry.Verdict = judge.Verdict{Name: scenario.Metadata.Name, Status: judge.Errored, Message: err.Error()}
	} else {
		entry.Folder = filepath.Base(options.Dir)
		entry.Verdict = harness.Run(ctx, scenario, options)
	}
	finished(entry)
	return entry
}

// command returns the command that runs the scenario again.
func (b Batch) command(scenario *scenarios.Scenario) []string {
	command := []string{"fedrig", "run", scenario.Metadata.Name}
	if scenario.Path != "" {
		command[2] = scenario.Path
	}
	for _, flag := range [][]string{{"--karmada", b.Karmada}, {"--kubernetes", b.Kubernetes}, {"--backend", string(b.Backend)}, {"--node-image", b.NodeImage}, {"--kubeconfig", b.Kubeconfig}} {
		if flag[1] != "" {
			command = slices.Concat(command, flag)
		}
	}
	if b.Trust {
		command = append(command, "--trust")
	}
	return command
}
