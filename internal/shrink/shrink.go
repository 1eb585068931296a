// Package shrink drops steps, objects and members from a scenario while it fails in the same way.
package shrink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/repro/odds"
	"github.com/fedrig/fedrig/scenarios"
)

const (
	// maxRuns bounds the runs that wait for a first failure, measure the rate, or try one candidate.
	maxRuns = 10
	// measuredHits is how often the scenario must have failed before the rate is trusted.
	measuredHits = 3
	// missChance is how often a part may be kept only because the fault happened not to show.
	missChance = 0.1
	// nameOfFailure is given to a step that fails and has no name, since its number will change.
	nameOfFailure = "the step that fails"
)

// Shrinker makes a scenario smaller. It needs every function.
type Shrinker struct {
	// Run runs a scenario on a fresh federation, and shows each entry to observe.
	Run func(ctx context.Context, s *scenarios.Scenario, observe func(recording.Entry)) judge.Verdict
	// Save is given the smallest scenario so far, each time that there is a new one.
	Save func(*scenarios.Scenario) error
	Say  func(format string, args ...any)
	// Parallel is how many candidates are tried at once.
	Parallel int
}

// Result is how far shrinking got.
type Result struct {
	// Best is nil until the scenario has been seen to fail.
	Best *scenarios.Scenario
	Goal Goal
	// Runs counts all. Hits of Tries is the rate of the scenario and of the smaller ones that were kept.
	Runs, Hits, Tries int
}

type search struct {
	Shrinker
	Result
	original *scenarios.Scenario
	dropped  map[string]bool
	// tried holds the text of each candidate that has been run.
	tried map[string]bool
}

// Shrink returns the smallest scenario found, also with an error such as an interrupt.
func (s Shrinker) Shrink(ctx context.Context, scenario *scenarios.Scenario) (Result, error) {
	search := &search{Shrinker: s, dropped: map[string]bool{}, tried: map[string]bool{}}
	search.Parallel = max(1, s.Parallel)
	err := search.run(ctx, scenario)
	return search.Result, err
}

func (s *search) run(ctx context.Context, scenario *scenarios.Scenario) error {
	number, err := s.findGoal(ctx, scenario)
	if err != nil {
		return err
	}
	for s.Hits < measuredHits && s.Tries < maxRuns {
		t := s.try(ctx, s.original, 1)
		if s.Runs++; t.err != nil {
			return t.err
		}
		s.count(t)
	}
	s.Say("It showed in %d of %d runs.", s.Hits, s.Tries)

	parts := partsOf(s.original)
	for _, guess := range guesses(parts, s.Goal, number) {
		guess = slices.DeleteFunc(guess, func(p part) bool { return s.Goal.isStep() && p.number == number })
		if _, err := s.dropEach(ctx, [][]part{guess}); err != nil {
			return err
		}
	}
	// Members are slow to start, so they go first. Of the rest, later parts depend on earlier ones.
	slices.Reverse(parts)
	members := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.member == "" })
	others := slices.DeleteFunc(parts, func(p part) bool { return p.member != "" })
	var unclear [][]part
	for _, group := range [][]part{members, others} {
		left, err := s.halve(ctx, group)
		if unclear = append(unclear, left...); err != nil {
			return err
		}
	}
	// What another step could not do without may have come free since.
	for before := -1; before != len(s.dropped) && err == nil; {
		before = len(s.dropped)
		unclear, err = s.dropEach(ctx, unclear)
	}
	return err
}

// findGoal runs the scenario until it fails, and returns the number of the step at which it did.
func (s *search) findGoal(ctx context.Context, scenario *scenarios.Scenario) (number string, err error) {
	const patience = maxRuns / 2
	var verdict judge.Verdict
	for verdict.Status != judge.Failed && verdict.Status != judge.Known {
		if s.Tries == patience {
			return "", fault.BadInput("%s did not fail in %d runs, so there is nothing to shrink", scenario.Metadata.Name, patience)
		}
		verdict = s.Run(ctx, scenario, func(recording.Entry) {})
		s.Runs, s.Tries = s.Runs+1, s.Tries+1
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case verdict.Status == judge.Skipped || verdict.BadInput:
			return "", fault.BadInput("%s cannot be run: %s", scenario.Metadata.Name, verdict.Message)
		case verdict.Status == judge.Errored:
			return "", errors.New(verdict.Message)
		}
	}
	s.Hits, s.Goal = 1, goalOf(verdict)
	if s.original, err = reload(scenario); err != nil {
		return "", err
	}
	s.original.Spec.KnownIssues = nil
	step, number := locate(s.original.Spec.Steps, "", verdict.FailedStep)
	if s.Goal.isStep() {
		if step == nil {
			return "", fmt.Errorf("the step %q failed, and is not in the scenario", verdict.FailedStep)
		}
		step.Name = cmp.Or(step.Name, nameOfFailure)
		s.Goal.step = namePattern(step, number)
	}
	s.Say("Keeping %s.", s.Goal)
	s.Best = s.original
	return number, s.Save(s.Best)
}

// halve drops parts in chunks of half, a quarter and so on. Among a few parts most matter, so a
// chunk would only cost runs. It returns the single parts about which nothing was learnt.
func (s *search) halve(ctx context.Context, parts []part) (unclear [][]part, err error) {
	const few = 8
	for size := len(parts); ; {
		parts = s.remaining(parts)
		if size = (min(size, len(parts)) + 1) / 2; len(parts) <= few {
			size = 1
		}
		if unclear, err = s.dropEach(ctx, slices.Collect(slices.Chunk(parts, size))); err != nil || size == 1 {
			return unclear, err
		}
	}
}

func (s *search) remaining(parts []part) []part {
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return s.dropped[p.id] })
}

// candidate is the best scenario so far, without a chunk.
type candidate struct {
	chunk    []part
	scenario *scenarios.Scenario
	trial
}

// dropEach drops the chunks that can go. It returns those without which the scenario was invalid or
// failed in another step.
func (s *search) dropEach(ctx context.Context, chunks [][]part) (unclear [][]part, err error) {
	for len(chunks) > 0 {
		var batch []*candidate
		for ; len(chunks) > 0 && len(batch) < s.Parallel; chunks = chunks[1:] {
			if c := s.without(s.remaining(chunks[0])); c != nil {
				batch = append(batch, c)
			} else {
				unclear = append(unclear, chunks[0])
			}
		}
		runs := min(maxRuns, odds.TriesFor(odds.Estimate(s.Hits, s.Tries), missChance))
		var running sync.WaitGroup
		for _, c := range batch {
			running.Go(func() { c.trial = s.try(ctx, c.scenario, runs) })
		}
		running.Wait()
		accepted := false
		for _, c := range batch {
			s.Runs, err = s.Runs+c.runs, cmp.Or(err, c.err)
			switch {
			case c.hit && accepted: // Each can go, which does not show that both can.
				chunks = slices.Insert(chunks, 0, c.chunk)
			case c.hit:
				accepted, err = true, cmp.Or(err, s.accept(c))
			case c.unclear:
				unclear = append(unclear, c.chunk)
				s.Say("Kept %s: another step fails without.", describe(c.chunk))
			case c.err == nil:
				s.Say("Kept %s: no failure in %s without.", describe(c.chunk), count(c.runs, "run"))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return unclear, nil
}

// without returns nil for a candidate that is invalid, or nothing new.
func (s *search) without(chunk []part) *candidate {
	dropped := maps.Clone(s.dropped)
	for _, p := range chunk {
		dropped[p.id] = true
	}
	scenario, err := prune(s.original, func(p part) bool { return dropped[p.id] })
	if err != nil {
		return nil
	}
	if step, _ := locate(scenario.Spec.Steps, "", s.failingName()); s.Goal.isStep() && step == nil {
		return nil
	}
	text, _ := scenario.Marshal() // It has just been read from this text.
	if best, _ := s.Best.Marshal(); s.tried[string(text)] || string(text) == string(best) {
		return nil
	}
	s.tried[string(text)] = true
	return &candidate{chunk: chunk, scenario: scenario}
}

// failingName is the name, in every candidate, of the step that failed.
func (s *search) failingName() string {
	if s.Goal.isStep() && s.Goal.step.MatchString(nameOfFailure) {
		return nameOfFailure
	}
	return s.Goal.finding.Step
}

func (s *search) accept(c *candidate) error {
	for _, p := range c.chunk {
		s.dropped[p.id] = true
	}
	s.count(c.trial)
	s.Best = c.scenario
	s.Say("Dropped %s: now %s.", describe(c.chunk), Size(s.Best))
	return s.Save(s.Best)
}

func (s *search) count(t trial) {
	if s.Tries += t.runs; t.hit {
		s.Hits++
	}
}

func describe(chunk []part) string {
	if len(chunk) == 1 {
		return chunk[0].id
	}
	return fmt.Sprintf("%s and %d more", chunk[0].id, len(chunk)-1)
}
