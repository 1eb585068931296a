package reports

import (
	"fmt"
	"slices"

	"github.com/fedrig/fedrig/harness/judge"
)

// Comparison is what changed between a baseline and a later result.
type Comparison struct {
	// NewlyFailing failed, or ended in an error, in at least one run, and did so in none of the baseline's.
	NewlyFailing []Shift `json:"newlyFailing"`
	// NewlyNotReproduced showed their known issue in no run, which was not so in the baseline.
	NewlyNotReproduced []Shift `json:"newlyNotReproduced"`
}

// Shift is a scenario whose status changed.
type Shift struct {
	Name string `json:"name"`
	Release
	// Was is empty if the baseline does not have the scenario.
	Was judge.Status `json:"was"`
	Now judge.Status `json:"now"`
}

// String is one line, safe for a terminal: "web on Karmada v1.18.2: failed, was passed".
func (s Shift) String() string {
	was := "not in the baseline"
	if s.Was != "" {
		was = "was " + string(s.Was)
	}
	return oneLine(fmt.Sprintf("%s: %s, %s", qualified(s.Name, Release{Karmada: s.Karmada}.describe()), s.Now, was))
}

// Compare finds what changed since the baseline.
func (r Result) Compare(baseline Result) *Comparison {
	comparison := &Comparison{NewlyFailing: []Shift{}, NewlyNotReproduced: []Shift{}}
	current, earlier := r.series(), baseline.series()
	for _, s := range current {
		before := counterpart(s, current, earlier)
		shift := Shift{Name: s.name, Release: s.release, Was: standing(before), Now: standing(s.entries)}
		switch {
		case shift.Now == shift.Was:
		case shift.Now == judge.Failed, shift.Now == judge.Errored && shift.Was != judge.Failed:
			comparison.NewlyFailing = append(comparison.NewlyFailing, shift)
		case shift.Now == judge.NotReproduced:
			comparison.NewlyNotReproduced = append(comparison.NewlyNotReproduced, shift)
		}
	}
	return comparison
}

// standing is one status for several runs. A known issue that showed in any of them is still there.
func standing(entries []Entry) judge.Status {
	for _, status := range []judge.Status{judge.Failed, judge.Errored, judge.Known, judge.NotReproduced, judge.Passed, judge.Skipped} {
		if count(entries, status) > 0 {
			return status
		}
	}
	return ""
}

// counterpart finds the baseline's runs of a scenario: those against the same release, or else
// against releases that are no longer run, as last night's build of master is.
func counterpart(s series, current, earlier []series) []Entry {
	var replaced []Entry
	for _, old := range earlier {
		if old.name != s.name {
			continue
		}
		if old.release == s.release {
			return old.entries
		}
		if !slices.ContainsFunc(current, func(c series) bool { return c.name == s.name && c.release == old.release }) {
			replaced = append(replaced, old.entries...)
		}
	}
	return replaced
}
