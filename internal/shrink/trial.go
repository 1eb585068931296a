package shrink

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/scenarios"
)

var errSeen = errors.New("stopped, since the failure has shown")

// trial is what came of running one scenario until it hit.
type trial struct {
	runs int
	hit  bool
	// unclear is set if the scenario could not go on, which more runs would not change.
	unclear bool
	err     error
}

func (s *search) try(ctx context.Context, scenario *scenarios.Scenario, runs int) (t trial) {
	for t.runs < runs && !t.hit && !t.unclear && t.err == nil {
		verdict := s.runUntilSeen(ctx, scenario)
		switch t.runs++; {
		case s.Goal.metBy(verdict):
			t.hit = true
		case ctx.Err() != nil:
			t.err = context.Cause(ctx)
		case verdict.BadInput || failedAStep(verdict):
			t.unclear = true
		case verdict.Status == judge.Errored:
			t.err = errors.New(verdict.Message)
		}
	}
	return t
}

// runUntilSeen judges alongside the run, so as to spare the steps after the one that hits.
func (s *search) runUntilSeen(ctx context.Context, scenario *scenarios.Scenario) judge.Verdict {
	// A run of refusals is no finding if it ends in success.
	if s.Goal.isStep() || s.Goal.finding.Rule == judge.Rejected {
		return s.Run(ctx, scenario, func(recording.Entry) {})
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var mu sync.Mutex
	alongside := judge.New()
	return s.Run(ctx, scenario, func(entry recording.Entry) {
		mu.Lock()
		defer mu.Unlock()
		alongside.Add(entry)
		// A stir is one long step, so changes to the kind are looked at too.
		worthALook := entry.StepEnd != nil || entry.Change != nil && entry.Change.Kind == s.Goal.finding.Kind
		if worthALook && slices.ContainsFunc(alongside.Findings(), s.Goal.isFinding) {
			stop(errSeen)
		}
	})
}
