package harness

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/internal/steps"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

// Run carries out a scenario on a fresh federation and judges it. Whatever goes wrong is in the
// verdict, whose status is then error.
func Run(ctx context.Context, scenario *scenarios.Scenario, options Options) judge.Verdict {
	started := time.Now()
	verdict, err := run(ctx, scenario, options)
	if err != nil {
		verdict.Status, verdict.BadInput = judge.Errored, verdict.BadInput || fault.IsBadInput(err)
		if verdict.Message != "" {
			err = fmt.Errorf("%w\nBefore that: %s", err, verdict.Message)
		}
		verdict.Message = err.Error()
	}
	verdict.Name, verdict.Seconds = scenario.Metadata.Name, time.Since(started).Seconds()
	if verdict.Findings == nil {
		verdict.Findings = []judge.Finding{}
	}
	return verdict
}

func run(ctx context.Context, scenario *scenarios.Scenario, options Options) (judge.Verdict, error) {
	if !options.Trust {
		if err := scenario.CheckUntrusted(); err != nil {
			return judge.Verdict{}, fault.BadInput("%w", err)
		}
	}
	// Without the scenario's extras, which one that is skipped should not have built.
	options.Federation = scenarios.Federation{}
	release, err := fakeclusters.Prepare(ctx, options.Options)
	if err != nil {
		return judge.Verdict{}, err
	}
	if reason := skipReason(scenario.Spec, release); reason != "" {
		return judge.Verdict{Status: judge.Skipped, Message: reason}, nil
	}
	session, err := start(ctx, scenario, options)
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return judge.Verdict{}, err
	}

	err = session.Do(ctx, scenario.Spec.Steps...)
	if err == nil {
		err = session.finishSteps(ctx, scenario)
	}
	session.end(cmp.Or(session.Err(), err))
	verdict := session.Verdict()
	if options.Keep != nil && ctx.Err() == nil && verdict.Status != judge.Passed && verdict.Status != judge.NotReproduced {
		options.Keep(session.Federation, verdict)
	}
	return verdict, session.Close()
}

// finishSteps judges a last step that did not settle, and the kinds that the scenario is judged on.
func (s *Session) finishSteps(ctx context.Context, scenario *scenarios.Scenario) error {
	ctx, cancel := s.Guard(ctx)
	defer cancel()
	if err := s.executor.Finish(ctx); err != nil {
		return err
	}
	// Only now, since a step may have installed them.
	if err := s.executor.CheckKinds(scenario.Spec.Churn.Kinds); err != nil {
		return fmt.Errorf("%s: spec.churn.kinds: %w", cmp.Or(scenario.Path, scenario.Metadata.Name), err)
	}
	return nil
}

func skipReason(spec scenarios.Spec, release fakeclusters.Release) string {
	switch requires := spec.Requires; {
	case !requires.Karmada.Contains(release.Karmada):
		return fmt.Sprintf("requires Karmada %s, not %s", requires.Karmada, release.Karmada)
	case !requires.Kubernetes.Contains(release.Kubernetes):
		return fmt.Sprintf("requires Kubernetes %s, not %s", requires.Kubernetes, release.Kubernetes)
	case requires.Backend != "" && requires.Backend != string(release.Backend):
		return fmt.Sprintf("requires the %s backend, not %s", requires.Backend, release.Backend)
	}
	spec.Federation = spec.Federation.For(release.Karmada)
	return steps.Unsupported(spec, release.Backend)
}
