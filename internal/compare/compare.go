// Package compare lays the verdicts of one scenario on two releases side by side.
package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/printable"
)

// Side is one release's run.
type Side struct {
	Label   string
	Verdict judge.Verdict
}

// rows holds both sides' cells, by the tab-separated cells that lead the row.
type rows map[string][2]string

// Table returns the verdicts, the findings and the writes, with a star on each row that differs.
func Table(a, b Side) string {
	verdicts, findings, writes := rows{}, rows{}, rows{}
	for i, side := range []Side{a, b} {
		verdicts.set(key("status"), i, string(side.Verdict.Status))
		if step := side.Verdict.FailedStep; step != "" {
			verdicts.set(key("step"), i, printable.Line(step))
		}
		for row, count := range findingCounts(side.Verdict) {
			findings.set(row, i, fmt.Sprint(count))
		}
		for row, count := range writeCounts(side.Verdict) {
			writes.set(row, i, fmt.Sprintf("%d/%d/%d", count.Changes, count.NoOps, count.Refused))
		}
	}
	labels := key(a.Label, b.Label)
	return strings.Join([]string{
		verdicts.draw("Verdict\t" + labels),
		findings.draw("Findings\trule\tin\tkind\t" + labels),
		writes.draw("Writes (changed/no-op/refused)\tin\tkind\t" + labels),
	}, "\n")
}

func key(cells ...string) string {
	for i, cell := range cells {
		cells[i] = printable.Line(cell)
	}
	return strings.Join(cells, "\t")
}

// Findings are counted by kind, since the names of generated objects differ from run to run.
func findingCounts(verdict judge.Verdict) map[string]int {
	counts := map[string]int{}
	for _, f := range verdict.Findings {
		counts[key(string(f.Severity), string(f.Rule), placeOf(f.Cluster), f.Kind)] += f.Count
	}
	return counts
}

func writeCounts(verdict judge.Verdict) map[string]judge.WriteCount {
	counts := map[string]judge.WriteCount{}
	for _, w := range verdict.Writes {
		row := key(w.Writer, placeOf(w.Cluster), w.Kind)
		sum := counts[row]
		counts[row] = judge.WriteCount{Changes: sum.Changes + w.Changes, NoOps: sum.NoOps + w.NoOps, Refused: sum.Refused + w.Refused}
	}
	return counts
}

func placeOf(cluster string) string {
	if cluster == recording.ControlPlane {
		return cluster
	}
	return "members"
}

func (r rows) set(row string, side int, cell string) {
	cells, known := r[row]
	if !known {
		cells = [2]string{"-", "-"}
	}
	cells[side] = cell
	r[row] = cells
}

func (r rows) draw(heading string) string {
	if len(r) == 0 {
		title, _, _ := strings.Cut(heading, "\t")
		return "  " + title + ": none on either\n"
	}
	text := "  " + heading + "\n"
	for _, row := range slices.Sorted(maps.Keys(r)) {
		mark, cells := "  ", r[row]
		if cells[0] != cells[1] {
			mark = "* "
		}
		text += mark + row + "\t" + cells[0] + "\t" + cells[1] + "\n"
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = table.Write([]byte(text)) // A Builder takes everything.
	_ = table.Flush()
	return out.String()
}
