package shrink

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

func configMap(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}"
}

func load(t *testing.T, steps ...string) *scenarios.Scenario {
	s, err := scenarios.Parse("s.yaml", []byte(`{apiVersion: fedrig/v1, kind: Scenario, metadata: {name: s}, spec: {knownIssues: [{rules: [loop]}],
  federation: {members: [{name: m1}, {name: m2}, {name: m3}], args: {m3/kube-scheduler: [--v=2]}}, steps: [`+strings.Join(steps, ", ")+`]}}`))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return s
}

// padded has 15 steps, of which the first, the fourth and the repeat matter.
func padded(t *testing.T) *scenarios.Scenario {
	return load(t,
		"{apply: {resources: ["+configMap("noise")+", "+configMap("web")+"]}}",
		"{apply: {cluster: [m1, m3], resource: "+configMap("local")+"}}",
		"{assert: {resource: "+configMap("noise")+"}}",
		"{apply: {resource: {apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p}, "+
			"spec: {resourceSelectors: [{name: web}], placement: {clusterAffinity: {clusterNames: [m1, m3]}}}}}}",
		"{disconnect: m3}", "{reconnect: m3}", "{restart: m3/kube-scheduler}", "{sleep: 1s}",
		"{quiet: {steps: [{stir: {}}]}}",
		"{repeat: {times: 9, steps: [{name: trigger, replace: {resource: "+configMap("web")+"}}, {settle: {}}]}}",
		"{delete: {resource: "+configMap("noise")+"}}", "{member: {name: m2, labels: {a: b}}}")
}

// contents lists what a scenario does, without the steps' numbers.
func contents(s *scenarios.Scenario) []string {
	var found []string
	for _, p := range partsOf(s) {
		found = append(found, strings.TrimSpace(p.verb+" "+titleOf(p.object)+p.member))
	}
	return found
}

var essentials = []string{"m1", "m2", "apply ConfigMap web", "apply PropagationPolicy p", "replace ConfigMap web"}

func holds(s *scenarios.Scenario, wanted ...string) bool {
	have := contents(s)
	return !slices.ContainsFunc(wanted, func(one string) bool { return !slices.Contains(have, one) })
}

func found(rule judge.Rule, kind string) judge.Verdict {
	return judge.Verdict{Status: judge.Failed, FailedStep: "trigger", Message: "churn", Findings: []judge.Finding{
		{Rule: rule, Severity: judge.Error, Step: "trigger", Summary: "churn", Ref: recording.Ref{Cluster: "m2", Kind: kind, Name: "web"}},
	}}
}

// recreateIf is a fault for tests of the search: it needs these, and comes when chance says so.
func recreateIf(chance func() bool, needs ...string) func(*scenarios.Scenario) judge.Verdict {
	return func(s *scenarios.Scenario) judge.Verdict {
		if holds(s, needs...) && chance() {
			return found(judge.Recreate, "Service")
		}
		return judge.Verdict{Status: judge.Passed}
	}
}

func always() bool { return true }

func shrinker(saved *[]*scenarios.Scenario, run func(*scenarios.Scenario) judge.Verdict) Shrinker {
	var mu sync.Mutex
	return Shrinker{
		Run: func(_ context.Context, s *scenarios.Scenario, _ func(recording.Entry)) judge.Verdict {
			mu.Lock()
			defer mu.Unlock()
			return run(s)
		},
		Save: func(s *scenarios.Scenario) error { *saved = append(*saved, s); return nil },
		Say:  func(string, ...any) {},
	}
}

func TestShrinksToWhatMattersInFewRuns(t *testing.T) {
	g := NewWithT(t)
	var saved []*scenarios.Scenario
	result, err := shrinker(&saved, recreateIf(always, essentials...)).Shrink(t.Context(), padded(t))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(contents(result.Best)).To(Equal(essentials))
	g.Expect(result.Runs).To(BeNumerically("<=", 10))
	g.Expect(saved[len(saved)-1]).To(BeIdenticalTo(result.Best))
	g.Expect(result.Best.Marshal()).To(And(ContainSubstring("clusterNames: [m1]"), ContainSubstring("times: 9"), Not(ContainSubstring("knownIssues"))))
}

func TestFindsAnySetOfPartsWhateverTheTrailSuggests(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 8 {
		needs := slices.DeleteFunc(contents(padded(t)), func(one string) bool {
			return one != "m1" && one != "m2" && one != "m3" && one != "stir" && random.IntN(4) > 0
		})
		s := shrinker(new([]*scenarios.Scenario), recreateIf(always, needs...))
		s.Parallel = 1 + round%3
		result, err := s.Shrink(t.Context(), padded(t))
		g := NewWithT(t)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(contents(result.Best)).To(Equal(needs))
	}
}

func TestARarerFaultGetsMoreRunsAndLosesNothingItNeeds(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(5, 6))
	const rounds = 10
	extra, runs := 0, 0
	for range rounds {
		first := true
		result, err := shrinker(new([]*scenarios.Scenario), recreateIf(func() bool {
			defer func() { first = false }()
			return first || random.Float64() < 0.4
		}, essentials...)).Shrink(t.Context(), padded(t))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(contents(result.Best)).To(ContainElements(essentials))
		extra, runs = extra+len(contents(result.Best))-len(essentials), runs+result.Runs
	}
	g.Expect(runs / rounds).To(BeNumerically(">", 20))
	g.Expect(extra).To(BeNumerically("<=", rounds), "about one needless part a result at most, of 13")
}

func TestAnotherRuleOrKindIsNotTheSameFailure(t *testing.T) {
	for _, other := range []judge.Verdict{found(judge.Flap, "Service"), found(judge.Recreate, "Endpoints")} {
		result, err := shrinker(new([]*scenarios.Scenario), func(s *scenarios.Scenario) judge.Verdict {
			if holds(s, essentials...) {
				return found(judge.Recreate, "Service")
			}
			return other
		}).Shrink(t.Context(), padded(t))
		g := NewWithT(t)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(contents(result.Best)).To(Equal(essentials))
	}
}

func TestAnAssertKeepsWhatMakesItFailAsItDid(t *testing.T) {
	g := NewWithT(t)
	scenario := load(t, "{sleep: 1s}", "{apply: {resource: "+configMap("web")+"}}", "{assert: {resource: "+configMap("web")+"}}", "{stir: {}}")
	runs := 0
	result, err := shrinker(new([]*scenarios.Scenario), func(s *scenarios.Scenario) judge.Verdict {
		runs++
		i := slices.IndexFunc(s.Spec.Steps, func(step scenarios.Step) bool { return step.Assert != nil })
		verdict := judge.Verdict{Status: judge.Failed, FailedStep: s.Spec.Steps[i].Name, Message: "there is no ConfigMap"}
		if verdict.FailedStep == "" {
			verdict.FailedStep = fmt.Sprintf("step %d (assert)", i+1)
		}
		if holds(s, "apply ConfigMap web") {
			verdict.Message = fmt.Sprintf("ConfigMap web-%d differs", runs)
		}
		return verdict
	}).Shrink(t.Context(), scenario)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(contents(result.Best)).To(Equal([]string{"m1", "apply ConfigMap web", "assert ConfigMap web"}))
}

func TestAnInterruptKeepsTheBestSoFar(t *testing.T) {
	g := NewWithT(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var saved []*scenarios.Scenario
	result, err := shrinker(&saved, func(s *scenarios.Scenario) judge.Verdict {
		if len(saved) == 2 {
			interrupt()
			return judge.Verdict{Status: judge.Errored}
		}
		return recreateIf(always, essentials...)(s)
	}).Shrink(ctx, padded(t))
	g.Expect(err).To(MatchError(context.Canceled))
	g.Expect(saved).To(HaveExactElements(Not(BeNil()), BeIdenticalTo(result.Best)))
	g.Expect(len(contents(result.Best))).To(BeNumerically("<", len(contents(padded(t)))))
}

func TestAScenarioThatPassesIsBadInput(t *testing.T) {
	g := NewWithT(t)
	var saved []*scenarios.Scenario
	_, err := shrinker(&saved, recreateIf(always, "nothing that it has")).Shrink(t.Context(), padded(t))
	g.Expect(fault.IsBadInput(err)).To(BeTrue())
	g.Expect(saved).To(BeEmpty())
}
