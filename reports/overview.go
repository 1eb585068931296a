package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/judge"
)

// overviewRow is a line of the table that opens summary.md and report.html: a scenario on a release.
type overviewRow struct {
	Rate
	// Label is the name, with the release if the result has several.
	Label string
	// Status is the gravest of the runs', and Note says why.
	Status  judge.Status
	Note    string
	Seconds float64
	Entries []Entry
}

// Outcome is the status of a single run, or the rates of several.
func (row overviewRow) Outcome() string {
	if row.Runs == 1 {
		return string(row.Status)
	}
	return row.outcome()
}

// overview puts the scenarios that most need attention first.
func (r Result) overview() []overviewRow {
	var rows []overviewRow
	for _, s := range r.series() {
		row := overviewRow{Rate: r.rate(s), Entries: s.entries}
		row.Label, row.Status = qualified(s.name, row.distinction), row.Statuses[0].Status
		row.Note = note(firstWith(s.entries, row.Status))
		for _, e := range s.entries {
			row.Seconds += e.Seconds
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b overviewRow) int {
		return slices.Index(statuses, a.Status) - slices.Index(statuses, b.Status)
	})
	return rows
}

func firstWith(entries []Entry, status judge.Status) Entry {
	return entries[slices.IndexFunc(entries, func(e Entry) bool { return e.Status == status })]
}

func note(e Entry) string {
	if e.Status != judge.Passed {
		return headline(e.Message)
	}
	judged := plural(e.ObjectsJudged, "object") + " judged"
	if len(e.Findings) > 0 {
		judged += ", " + plural(len(e.Findings), "warning")
	}
	return judged
}

// tally counts the entries by status: "1 failed, 11 passed".
func (r Result) tally() string {
	var parts []string
	for _, share := range shares(r.Scenarios) {
		parts = append(parts, fmt.Sprintf("%d %s", share.Count, share.Status))
	}
	if len(parts) == 0 {
		return "no scenarios"
	}
	return strings.Join(parts, ", ")
}

// setting names what the result as a whole ran against.
func (r Result) setting() string {
	setting := Release{Karmada: r.Karmada, Kubernetes: r.Kubernetes, Backend: r.Backend}.describe()
	if r.Strict {
		setting = strings.TrimPrefix(setting+", strict", ", ")
	}
	return setting
}
