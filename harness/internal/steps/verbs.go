package steps

import (
	"context"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/scenarios"
)

// verb says how one kind of step is run.
type verb struct {
	run func(*Executor, context.Context, running) error
	// changes is set if the step opens a stretch and is followed by rest.
	changes bool
	// block is set if the step has no timeout unless it is given one; timesItself, if run sees to that.
	block, timesItself bool
	// needs names what the federation must offer, if not all do.
	needs ability
}

var verbs map[string]verb

// Blocks run verbs in turn, which a variable's initialiser may not.
func init() {
	verbs = map[string]verb{
		"apply":      {run: (*Executor).apply, changes: true},
		"create":     {run: (*Executor).create, changes: true},
		"replace":    {run: (*Executor).replace, changes: true},
		"patch":      {run: (*Executor).patch, changes: true},
		"delete":     {run: (*Executor).delete, changes: true},
		"node":       {run: (*Executor).node, changes: true},
		"pod":        {run: (*Executor).pod, changes: true, needs: simulatedNodes},
		"member":     {run: (*Executor).member, changes: true},
		"join":       {run: (*Executor).join, changes: true, needs: ownControlPlane},
		"unjoin":     {run: (*Executor).unjoin, changes: true, needs: ownControlPlane},
		"disconnect": {run: (*Executor).disconnect, changes: true, needs: ownControlPlane},
		"reconnect":  {run: (*Executor).reconnect, changes: true, needs: ownControlPlane},
		"stop":       {run: (*Executor).stop, changes: true, needs: ownControlPlane},
		"start":      {run: (*Executor).start, changes: true, needs: ownControlPlane},
		"restart":    {run: (*Executor).restart, changes: true, needs: ownControlPlane},
		"script":     {run: (*Executor).script, changes: true},
		"stir":       {run: (*Executor).stir, changes: true, block: true},
		"quiet":      {run: (*Executor).quiet, block: true},
		"repeat":     {run: (*Executor).repeat, block: true},
		"assert":     {run: (*Executor).assert, timesItself: true},
		"settle":     {run: (*Executor).settleNow, timesItself: true},
		"sleep":      {run: (*Executor).sleep, timesItself: true},
	}
}

func (e *Executor) repeat(ctx context.Context, step running) error {
	block := slices.Clone(step.Repeat.Steps)
	for i := range block {
		if block[i].Settle == scenarios.SettleAfter && step.Settle == scenarios.SettleNever {
			block[i].Settle = scenarios.SettleNever
		}
	}
	for round := range step.Repeat.Times {
		step.at.iteration = round + 1
		if err := e.runBlock(ctx, block, step.at); err != nil {
			return err
		}
	}
	return nil
}

func (e *Executor) settleNow(ctx context.Context, step running) error {
	e.joinNext = false
	return e.Settle(ctx, step.Timeout.Duration)
}

func (e *Executor) sleep(ctx context.Context, step running) error {
	return await.Sleep(ctx, step.Sleep.Duration)
}

func (e *Executor) join(ctx context.Context, step running) error {
	if err := e.Federation.Join(ctx, step.Join); err != nil {
		return err
	}
	return e.awaitNamespace(ctx, step.Join)
}

func (e *Executor) unjoin(ctx context.Context, step running) error {
	return e.Federation.Unjoin(ctx, step.Unjoin)
}

func (e *Executor) disconnect(_ context.Context, step running) error {
	return e.Federation.Disconnect(step.Disconnect)
}

func (e *Executor) reconnect(_ context.Context, step running) error {
	return e.Federation.Reconnect(step.Reconnect)
}

func (e *Executor) stop(_ context.Context, step running) error {
	e.stopped[step.Stop] = true
	return e.Federation.StopComponent(step.Stop)
}

func (e *Executor) start(ctx context.Context, step running) error {
	return e.startComponent(ctx, step.Start)
}

func (e *Executor) restart(ctx context.Context, step running) error {
	return e.restartComponent(ctx, step.Restart)
}

func (e *Executor) restartComponent(ctx context.Context, name string) error {
	if err := e.Federation.StopComponent(name); err != nil {
		return err
	}
	return e.startComponent(ctx, name)
}

func (e *Executor) startComponent(ctx context.Context, name string) error {
	delete(e.stopped, name)
	if err := e.Federation.StartComponent(ctx, name); err != nil {
		return err
	}
	if member, isServer := strings.CutSuffix(name, "/kube-apiserver"); isServer {
		return e.recorder.AwaitWatches(ctx, member)
	}
	return nil
}

// clustersOf returns the names that a step's cluster field stands for.
func (e *Executor) clustersOf(given scenarios.Clusters) []string {
	if len(given) == 0 {
		return []string{fakeclusters.ControlPlane}
	}
	var names []string
	seen := map[string]bool{}
	for _, name := range given {
		expanded := []string{name}
		if name == "members" {
			expanded = e.Federation.Joined()
		}
		for _, name := range expanded {
			if !seen[name] {
				seen[name], names = true, append(names, name)
			}
		}
	}
	return names
}
