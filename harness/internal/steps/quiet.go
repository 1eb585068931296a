package steps

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

func (e *Executor) quiet(ctx context.Context, step running) error {
	if e.inQuiet {
		return fault.BadInput("a quiet cannot stand inside another")
	}
	quiet := step.Quiet
	scope := recording.Scope{Kinds: quiet.Kinds}
	if len(scope.Kinds) == 0 {
		scope.Kinds = e.Kinds
	}
	if len(quiet.Cluster) > 0 {
		scope.Clusters = e.clustersOf(quiet.Cluster)
	}
	if err := e.CheckKinds(quiet.Kinds); err != nil {
		return err
	}
	if err := e.Settle(ctx, 0); err != nil {
		return err
	}
	objects, changes := e.recorder.Count(scope), countChanges(e.Findings())

	e.inQuiet = true
	defer func() { e.inQuiet, e.joinNext = false, false }()
	e.openStretch(recording.Stretch{Step: step.at.parent, Quiet: &recording.Quiet{Scope: scope, Allow: Allowances(quiet.Allow)}})
	if err := e.runBlock(ctx, quiet.Steps, step.at); err != nil {
		return err
	}
	if err := await.Sleep(ctx, quiet.For.Duration); err != nil {
		return err
	}
	if err := e.Settle(ctx, 0); err != nil {
		return err
	}
	e.openStretch(recording.Stretch{Step: step.at.parent})

	if objects+e.recorder.Count(scope) == 0 {
		return fmt.Errorf("there is no %s in its scope, so quiet would prove nothing", strings.Join(scope.Kinds, " or "))
	}
	if countChanges(e.Findings()) > changes {
		return &Failure{Step: step.name, Message: "something changed"}
	}
	return nil
}

func countChanges(findings []judge.Finding) (count int) {
	for _, finding := range findings {
		if finding.Rule == judge.Change && finding.Severity == judge.Error {
			count += finding.Count
		}
	}
	return count
}

// CheckKinds refuses a kind that no cluster serves: nothing could ever be found on it.
func (e *Executor) CheckKinds(kinds []string) error {
	everywhere := append(e.Federation.Members(), fakeclusters.ControlPlane)
	unknown := slices.IndexFunc(kinds, func(kind string) bool {
		return !e.recorder.Watches(recording.Scope{Clusters: everywhere, Kinds: []string{kind}})
	})
	if unknown >= 0 {
		return fault.BadInput("no cluster has a kind %s that is recorded", kinds[unknown])
	}
	return nil
}

// Allowances returns a scenario's allow list as a recording holds it.
func Allowances(allow []scenarios.Allow) []recording.Allow {
	var recorded []recording.Allow
	for _, a := range allow {
		recorded = append(recorded, recording.Allow(a))
	}
	return recorded
}
