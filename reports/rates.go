package reports

import (
	"fmt"
	"strings"

	"github.com/fedrig/fedrig/harness/judge"
)

// Rate says how the runs of one scenario against one release ended.
type Rate struct {
	Name string `json:"name"`
	Release
	Runs int `json:"runs"`
	// Statuses holds each status that occurred, the gravest first.
	Statuses []Share `json:"statuses"`
	// Flaky is set when the runs that were not skipped did not all end alike.
	Flaky bool `json:"flaky"`

	distinction string
}

// Share is the part of some runs that ended in one status.
type Share struct {
	Status judge.Status `json:"status"`
	Count  int          `json:"count"`
	// Rate is from 0 to 1.
	Rate float64 `json:"rate"`
}

// Rates has a Rate for each scenario that ran more than once against a release.
func (r Result) Rates() []Rate {
	rates := []Rate{}
	for _, s := range r.series() {
		if len(s.entries) > 1 {
			rates = append(rates, r.rate(s))
		}
	}
	return rates
}

// String is one line, safe for a terminal: "web: failed 1/4 (25%), passed 3/4 (75%), flaky".
func (r Rate) String() string {
	return oneLine(qualified(r.Name, r.distinction)) + ": " + r.outcome()
}

func (r Rate) outcome() string {
	var parts []string
	for _, s := range r.Statuses {
		parts = append(parts, fmt.Sprintf("%s %d/%d (%.3g%%)", s.Status, s.Count, r.Runs, 100*s.Rate))
	}
	if r.Flaky {
		parts = append(parts, "flaky")
	}
	return strings.Join(parts, ", ")
}

func qualified(name, distinction string) string {
	if distinction == "" {
		return name
	}
	return name + " on " + distinction
}

// series is all runs of one scenario against one release.
type series struct {
	name    string
	release Release
	entries []Entry
}

// series groups the entries, in the order of their first runs.
func (r Result) series() []series {
	type key struct {
		name    string
		release Release
	}
	var all []series
	index := map[key]int{}
	for _, e := range r.Scenarios {
		k := key{e.Name, r.releaseOf(e)}
		i, seen := index[k]
		if !seen {
			i, index[k] = len(all), len(all)
			all = append(all, series{name: k.name, release: k.release})
		}
		all[i].entries = append(all[i].entries, e)
	}
	return all
}

func (r Result) rate(s series) Rate {
	rate := Rate{Name: s.name, Release: s.release, Runs: len(s.entries), Statuses: shares(s.entries), distinction: r.distinction(s.release)}
	outcomes := 0
	for _, share := range rate.Statuses {
		if share.Status != judge.Skipped {
			outcomes++
		}
	}
	rate.Flaky = outcomes > 1
	return rate
}

func shares(entries []Entry) []Share {
	var found []Share
	for _, status := range statuses {
		if n := count(entries, status); n > 0 {
			found = append(found, Share{Status: status, Count: n, Rate: float64(n) / float64(len(entries))})
		}
	}
	return found
}

func count(entries []Entry, status judge.Status) int {
	n := 0
	for _, e := range entries {
		if e.Status == status {
			n++
		}
	}
	return n
}
