package repro

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/repro/draft"
	"github.com/fedrig/fedrig/internal/repro/paste"
	"github.com/fedrig/fedrig/scenarios"
)

// script stands for a federation in tests of the search. It is asked about each thing that is done,
// such as "apply Service", a round of "clusters" or "disconnect", with all that was done before.
type script func(done string, before []string) (churn bool, err error)

type scripted struct {
	script
	done []string
	hits int
}

func (s *scripted) Do(_ context.Context, steps ...scenarios.Step) (err error) {
	scenarios.Walk(steps, func(step *scenarios.Step) {
		things := []string{step.Verb()}
		if step.Stir != nil {
			things = slices.Repeat(step.Stir.With, max(1, step.Stir.Times))
		} else if step.Apply != nil {
			things = nil
			for _, object := range step.Apply.Resources {
				things = append(things, "apply "+object["kind"].(string))
			}
		}
		for _, thing := range things {
			churn, failure := s.script(thing, s.done)
			if s.done, err = append(s.done, thing), errors.Join(err, failure); churn {
				s.hits++
			}
		}
	})
	return err
}

func (s *scripted) Verdict() judge.Verdict {
	if s.hits == 0 {
		return judge.Verdict{Status: judge.Passed}
	}
	return judge.Verdict{Status: judge.Failed, Findings: []judge.Finding{{Rule: judge.Flap, Severity: judge.Error, Count: s.hits}}}
}

func (s *scripted) Close() (Run, error) { return Run{Verdict: s.Verdict()}, nil }

// hunt has time for so many federations, and counts those that it starts.
func hunt(t *testing.T, federations int, world script) (outcome Outcome, started int, err error) {
	g := NewWithT(t)
	var report paste.Report
	g.Expect(report.Read("r.md", []byte("\n{apiVersion: networking.karmada.io/v1alpha1, kind: MultiClusterService, metadata: {name: web}}"))).To(Succeed())
	drafted, err := draft.New(report)
	g.Expect(err).NotTo(HaveOccurred())
	var saved *scenarios.Scenario
	outcome, err = Hunt{
		Draft: drafted,
		Spent: func() bool { return started > federations },
		Start: func(context.Context, scenarios.Federation) (Session, error) {
			started++
			return &scripted{script: world}, nil
		},
		Run: func(ctx context.Context, s *scenarios.Scenario) Run {
			fresh := &scripted{script: world}
			g.Expect(fresh.Do(ctx, s.Spec.Steps...)).To(Succeed())
			return Run{Verdict: fresh.Verdict(), Dir: "confirmation"}
		},
		Save: func(s *scenarios.Scenario) error { saved = s; return nil },
		Tell: func(Attempt) {},
	}.Do(t.Context())
	g.Expect(saved).To(BeIdenticalTo(outcome.Scenario))
	return outcome, started, err
}

func stirsOf(s *scenarios.Scenario) (stirs []scenarios.Stir) {
	scenarios.Walk(s.Spec.Steps, func(step *scenarios.Step) {
		if step.Stir != nil {
			stirs = append(stirs, *step.Stir)
		}
	})
	return stirs
}

func TestEveryTriggerIsTriedOnOneFederation(t *testing.T) {
	for _, trigger := range []string{"clusters", "replace", "reapply", "nodes", "restart", "disconnect"} {
		g := NewWithT(t)
		outcome, started, err := hunt(t, 9, func(done string, _ []string) (bool, error) { return done == trigger, nil })
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(started).To(Equal(1), trigger)
		g.Expect(outcome.Confirmed).To(BeTrue(), trigger)
		g.Expect(outcome.Run.Dir).To(Equal("confirmation"))
		g.Expect(outcome.Scenario.Spec.Steps).To(HaveLen(2), "only the apply and %s", trigger)
	}
}

func TestTheScenarioRepeatsARandomTriggerEnough(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, chance := range []float64{0.2, 0.5, 0.9} {
		g := NewWithT(t)
		const hunts = 30
		missed := 0.0
		for range hunts {
			outcome, _, err := hunt(t, 99, func(done string, _ []string) (bool, error) {
				return done == "replace" && random.Float64() < chance, nil
			})
			g.Expect(err).NotTo(HaveOccurred())
			stirs := stirsOf(outcome.Scenario)
			missed += math.Pow(1-chance, float64(stirs[len(stirs)-1].Times))
		}
		g.Expect(missed/hunts).To(BeNumerically("<", 0.01), "at %v a round", chance)
	}
}

func TestFindsWhatNeedsAnotherOrder(t *testing.T) {
	g := NewWithT(t)
	outcome, _, err := hunt(t, 9, func(done string, before []string) (bool, error) {
		return done == "replace" && before[0] == "apply PropagationPolicy", nil
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome.Found.Order).To(Equal("with the policies first"))
	g.Expect(outcome.Confirmed).To(BeTrue())
}

func TestKeepsWhatWentBeforeIfTheTriggerNeedsIt(t *testing.T) {
	g := NewWithT(t)
	outcome, _, err := hunt(t, 9, func(done string, before []string) (bool, error) {
		return done == "nodes" && slices.Contains(before, "replace"), nil
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome.Confirmed).To(BeTrue())
	g.Expect(stirsOf(outcome.Scenario)).To(ContainElement(HaveField("With", ConsistOf("replace"))))
}

func TestChurnFromApplyingAloneNeedsNoTrigger(t *testing.T) {
	g := NewWithT(t)
	outcome, _, err := hunt(t, 9, func(done string, _ []string) (bool, error) { return done == "apply Service", nil })
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome.Confirmed).To(BeTrue())
	g.Expect(outcome.Scenario.Spec.Steps).To(HaveLen(1))
}

func TestChurnThatDoesNotComeBackIsStillReported(t *testing.T) {
	g := NewWithT(t)
	left := 1
	outcome, _, err := hunt(t, 9, func(done string, _ []string) (bool, error) {
		if done == "replace" {
			left--
		}
		return done == "replace" && left == 0, nil
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome.Confirmed).To(BeFalse())
	g.Expect(outcome.Run.Status).To(Equal(judge.Failed))
	g.Expect(*outcome.Found).To(And(HaveField("Hits", 1), HaveField("Tries", enoughTries)))
}

func TestWithNoTimeItMakesOneTryAndSaysWhatItDidNotReach(t *testing.T) {
	g := NewWithT(t)
	outcome, _, err := hunt(t, 0, func(string, []string) (bool, error) { return false, nil })
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome.Found).To(BeNil())
	g.Expect(outcome.Run.Status).To(Equal(judge.Passed))
	g.Expect(outcome.Attempts).To(Equal([]Attempt{{Order: "at once", Trigger: "the Clusters are annotated", Tries: 1}}))
	g.Expect(outcome.Untried).To(ContainElements("member2 is disconnected for a while", "the objects are applied with the policies last"))
}

func TestATriggerThatFailsIsNoChurnAndIsNotTriedAgain(t *testing.T) {
	g := NewWithT(t)
	outcome, _, err := hunt(t, 6, func(done string, _ []string) (bool, error) {
		if done == "replace" {
			return false, &StepFailure{"nothing can be replaced"}
		}
		return false, nil
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome.Found).To(BeNil())
	g.Expect(slices.DeleteFunc(outcome.Attempts, func(a Attempt) bool { return a.Problem == "" })).To(HaveLen(1))
	g.Expect(outcome.Untried).To(BeEmpty())
}

func TestARefusedObjectIsBadInputAtItsLine(t *testing.T) {
	g := NewWithT(t)
	_, _, err := hunt(t, 9, func(done string, _ []string) (bool, error) {
		if done == "apply MultiClusterService" {
			return false, &StepFailure{"spec.types: Required value"}
		}
		return false, nil
	})
	g.Expect(err).To(MatchError("r.md:2: spec.types: Required value"))
	g.Expect(fault.IsBadInput(err)).To(BeTrue())
}
