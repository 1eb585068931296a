package matchers_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/matchers"
	"github.com/fedrig/fedrig/harness/recording"
)

var (
	fight = judge.Finding{
		Rule: judge.Fight, Severity: judge.Error, Ref: recording.Ref{Cluster: "member1", Kind: "Service", Name: "web"},
		Writers: []string{"karmada-controller-manager", "mine"}, Count: 3, Summary: "two writers fought over Service web",
	}
	reorder = judge.Finding{Rule: judge.Reorder, Severity: judge.Warning, Count: 1, Summary: "a list was reordered"}
)

func TestHaveNoChurnTellsTheStoriesOfErrorsOnly(t *testing.T) {
	g := NewWithT(t)
	g.Expect(judge.Verdict{Status: judge.Passed, Findings: []judge.Finding{reorder}}).To(matchers.HaveNoChurn())

	verdict, matcher := judge.Verdict{Status: judge.Failed, Findings: []judge.Finding{fight, reorder}}, matchers.HaveNoChurn()
	g.Expect(matcher.Match(verdict)).To(BeFalse())
	g.Expect(matcher.FailureMessage(verdict)).To(And(ContainSubstring(fight.Story()), Not(ContainSubstring(reorder.Summary))))
}

func TestHaveFindingNeedsTheRuleAndAllWriters(t *testing.T) {
	g := NewWithT(t)
	verdict := judge.Verdict{Status: judge.Failed, Findings: []judge.Finding{fight, reorder}}
	g.Expect(verdict).To(matchers.HaveFinding(judge.Reorder))
	g.Expect(verdict).To(matchers.HaveFinding(judge.Fight, "mine", "karmada-controller-manager"))
	g.Expect(verdict).NotTo(matchers.HaveFinding(judge.Fight, "mine", "karmada-scheduler"))
	g.Expect(verdict).NotTo(matchers.HaveFinding(judge.Flap))
}

func TestWhatWasNotJudgedMatchesNeitherWay(t *testing.T) {
	for _, actual := range []any{judge.Verdict{Status: judge.Errored}, judge.Verdict{Status: judge.Skipped}, "web", nil} {
		if _, err := matchers.HaveNoChurn().Match(actual); err == nil {
			t.Errorf("%v was judged", actual)
		}
	}
}

func ExampleHaveNoChurn() {
	warned := judge.Verdict{Status: judge.Passed, Findings: []judge.Finding{{Rule: judge.Reorder, Severity: judge.Warning}}}
	fmt.Println(matchers.HaveNoChurn().Match(warned))
	// Output: true <nil>
}
