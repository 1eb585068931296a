// Package repro hunts for what makes a bug report's manifests churn, and writes it down as a scenario.
package repro

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/repro/draft"
	"github.com/fedrig/fedrig/internal/repro/odds"
	"github.com/fedrig/fedrig/scenarios"
)

// The name of the scenario that is written, and of its file.
const (
	Name         = "repro"
	ScenarioFile = "scenario.yaml"
)

const (
	// A trigger that hit is tried on, to learn its rate, until one of these is reached.
	enoughHits, enoughTries = 4, 12
	// The scenario gets tries enough to miss this seldom, up to a limit.
	missChance, maxTries = 0.001, 100
)

// Session is a running federation.
type Session interface {
	Do(context.Context, ...scenarios.Step) error
	Verdict() judge.Verdict
	// Close stops it, and returns its last verdict.
	Close() (Run, error)
}

// Run is the verdict on one federation, and the folder of its recording.
type Run struct {
	judge.Verdict
	Dir string
}

// Hunt looks for a trigger. It needs every field.
type Hunt struct {
	Draft *draft.Draft
	// Spent reports whether the time is up. It is asked between tries, and not before the first.
	Spent func() bool
	Start func(context.Context, scenarios.Federation) (Session, error)
	// Run runs a scenario on a fresh federation.
	Run func(context.Context, *scenarios.Scenario) Run
	// Save is given the best scenario so far, so that an interrupt loses nothing.
	Save func(*scenarios.Scenario) error
	// Tell is given each attempt as it ends.
	Tell func(Attempt)
}

// Attempt is one trigger, tried on one federation.
type Attempt struct {
	Order, Trigger string
	Hits, Tries    int
	// Problem says why it could not be tried.
	Problem string
}

func (a Attempt) String() string {
	what := fmt.Sprintf("applied %s, then %s: ", a.Order, a.Trigger)
	if a.Problem != "" {
		return what + "could not be tried: " + a.Problem
	}
	return what + fmt.Sprintf("churn in %d of %s", a.Hits, Tries(a.Tries))
}

// Tries spells out a number of tries.
func Tries(n int) string {
	if n == 1 {
		return "1 try"
	}
	return fmt.Sprint(n, " tries")
}

// Outcome is what a hunt came to.
type Outcome struct {
	// Run shows the churn if any was found, and else is the first federation's.
	Run      Run
	Scenario *scenarios.Scenario
	Attempts []Attempt
	// Untried names the triggers and orders that the time did not reach.
	Untried []string
	// Warnings are those of all the hunt's federations.
	Warnings []judge.Finding

	// Found is nil if there was no churn. The scenario holds Tries of it, and is Confirmed if it
	// showed the churn again on a fresh federation.
	Found     *Attempt
	Tries     int
	Confirmed bool
}

// hunter is a Hunt under way.
type hunter struct {
	Hunt
	Outcome
	broken map[string]bool
	// history is what the current federation has been through without churn.
	history []scenarios.Step
}

// Do tries triggers, harder with each pass, until one hits or the time is up. After an error the
// outcome holds what was learnt until then.
func (h Hunt) Do(ctx context.Context) (Outcome, error) {
	hunt := &hunter{Hunt: h, broken: map[string]bool{}}
	err := hunt.passes(ctx)
	return hunt.Outcome, err
}

func (h *hunter) passes(ctx context.Context) error {
	orders, triggers := ordersFor(h.Draft), triggersFor(h.Draft)
	var everything []scenarios.Step
	for _, t := range triggers {
		everything = append(everything, t.steps(t.tries)...)
		h.Untried = append(h.Untried, t.name)
	}
	for _, o := range orders[1:] {
		h.Untried = append(h.Untried, o.title())
	}
	if err := h.save("A report's objects, and the triggers that fedrig repro tries on them.", orders[0], everything); err != nil {
		return err
	}
	for effort := 1; ; effort = min(2*effort, 8) {
		for i := 0; i < len(orders); {
			chosen := slices.DeleteFunc(slices.Clone(triggers), func(t trigger) bool { return h.broken[t.name] || i > 0 && !t.everyOrder })
			sound, err := h.explore(ctx, orders[i], chosen, effort)
			if err != nil || h.Found != nil || h.Outcome.Run.Status != "" && h.Spent() {
				return err
			}
			if sound {
				i++
			}
		}
	}
}

func (o order) title() string { return "the objects are applied " + o.name }

func (h *hunter) save(description string, o order, steps []scenarios.Step) (err error) {
	if h.Scenario, err = scenarioOf(description, h.Draft, o, steps); err != nil {
		return fault.BadInput("%w", err)
	}
	return h.Save(h.Scenario)
}

// lead is churn that one federation showed.
type lead struct {
	Attempt
	// steps returns so many tries of it. It is nil if no trigger was under way.
	steps func(tries int) []scenarios.Step
}

// explore tries triggers on one federation, which serves for all since one that misses leaves it as
// it was. It is not sound if one failed halfway; that one is not offered again.
func (h *hunter) explore(ctx context.Context, o order, triggers []trigger, effort int) (sound bool, err error) {
	session, err := h.Start(ctx, h.Draft.Federation)
	if err != nil {
		return false, err
	}
	h.history = nil
	found, sound, err := h.provoke(ctx, session, o, triggers, effort)
	run, closeErr := session.Close()
	for _, finding := range run.Findings {
		if finding.Severity == judge.Warning {
			h.Warnings = append(h.Warnings, finding)
		}
	}
	if err = errors.Join(err, closeErr); err == nil && found == nil && run.Status == judge.Errored {
		err = errors.New(run.Message)
	}
	if found == nil && countErrors(run.Verdict) > 0 {
		found = &lead{Attempt: Attempt{Order: o.name, Trigger: "nothing more is done", Hits: 1, Tries: 1}}
	}
	if err != nil || found != nil || sound && h.Outcome.Run.Status == "" {
		h.Outcome.Run = run
	}
	if found == nil {
		return sound, err
	}
	h.Found = &found.Attempt
	return true, errors.Join(err, h.confirm(ctx, o, *found, err == nil))
}

func (h *hunter) provoke(ctx context.Context, session Session, o order, triggers []trigger, effort int) (found *lead, sound bool, err error) {
	if err := apply(ctx, session, o); err != nil || crashed(session.Verdict()) {
		return nil, true, err
	}
	h.reached(o.title())
	for i, t := range triggers {
		if i > 0 && h.Spent() {
			break
		}
		h.reached(t.name)
		attempt, err := h.try(ctx, session, t, t.tries*effort)
		attempt.Order = o.name
		if err == nil || attempt.Hits > 0 {
			h.Attempts = append(h.Attempts, attempt)
			h.Tell(attempt)
		}
		if attempt.Hits > 0 {
			return &lead{Attempt: attempt, steps: t.steps}, true, err
		}
		if err != nil || attempt.Problem != "" {
			h.broken[t.name] = true
			return nil, false, err
		}
		h.history = append(h.history, t.steps(attempt.Tries)...)
	}
	return nil, true, nil
}

func (h *hunter) reached(name string) {
	h.Untried = slices.DeleteFunc(h.Untried, func(other string) bool { return other == name })
}

// apply writes the objects one by one, with no rest inside a batch, so that a refusal has a line.
func apply(ctx context.Context, session Session, o order) error {
	for _, batch := range o.batches {
		var refusals []error
		for i, object := range batch {
			step := applyStep(object)
			step.Name, step.Position = "apply "+object.String(), fmt.Sprintf("%s: %s", object.At, object)
			if i < len(batch)-1 {
				step.Settle = scenarios.SettleNever
			}
			err := session.Do(ctx, step)
			switch {
			case err == nil:
			case fault.IsBadInput(err):
				refusals = append(refusals, err)
			case crashed(session.Verdict()):
				return nil
			case ctx.Err() == nil && errors.As(err, new(*StepFailure)):
				refusals = append(refusals, object.At.Errorf("%s", err))
			default:
				return err
			}
		}
		if len(refusals) > 0 {
			return fault.BadInput("%w", errors.Join(refusals...))
		}
	}
	return nil
}

// try counts a hit for each try that brings a new error finding.
func (h *hunter) try(ctx context.Context, session Session, t trigger, tries int) (Attempt, error) {
	attempt := Attempt{Trigger: t.name}
	seen := countErrors(session.Verdict())
	for {
		err := session.Do(ctx, t.steps(1)...)
		verdict := session.Verdict()
		count := countErrors(verdict)
		hit := count > seen
		if seen, attempt.Tries = count, attempt.Tries+1; hit {
			attempt.Hits++
		}
		switch failed := errors.As(err, new(*StepFailure)); {
		case crashed(verdict):
			return attempt, nil
		case err != nil && !failed:
			return attempt, err
		case failed && !hit: // A quiet that saw a change fails too, and is a hit.
			if attempt.Hits == 0 {
				attempt.Problem = err.Error()
			}
			return attempt, nil
		case attempt.Hits == 0 && (attempt.Tries >= tries || h.Spent()),
			attempt.Hits >= enoughHits,
			attempt.Hits > 0 && attempt.Tries >= enoughTries:
			return attempt, nil
		}
	}
}

// confirm writes the scenario and runs it. If the trigger alone does not do it on a fresh
// federation, it needed what went before, so the scenario gets that too.
func (h *hunter) confirm(ctx context.Context, o order, found lead, run bool) error {
	var steps []scenarios.Step
	if h.Tries = 1; found.steps != nil {
		h.Tries = min(maxTries, odds.TriesFor(odds.AtLeast(found.Hits, found.Tries), missChance))
		steps = found.steps(h.Tries)
	}
	candidates := [][]scenarios.Step{steps}
	if len(h.history) > 0 {
		candidates = append(candidates, slices.Concat(h.history, steps))
	}
	for _, steps := range candidates {
		description := fmt.Sprintf("From a report: churn follows when %s and %s.", o.title(), found.Trigger)
		if err := h.save(description, o, steps); err != nil || !run {
			return err
		}
		again := h.Hunt.Run(ctx, h.Scenario)
		if again.Status == judge.Errored {
			return fmt.Errorf("confirming the scenario: %s", again.Message)
		}
		if h.Confirmed = countErrors(again.Verdict) > 0; h.Confirmed {
			h.Outcome.Run = again
			break
		}
	}
	return nil
}

func countErrors(verdict judge.Verdict) (count int) {
	for _, finding := range verdict.Findings {
		if finding.Severity == judge.Error {
			count += finding.Count
		}
	}
	return count
}

func crashed(verdict judge.Verdict) bool {
	return slices.ContainsFunc(verdict.Findings, func(f judge.Finding) bool { return f.Rule == judge.Crash })
}
