package reports

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
)

func entry(name string, status judge.Status) Entry {
	return Entry{Verdict: judge.Verdict{Name: name, Status: status}}
}

// runs makes an entry for each status, of one scenario against one release of Karmada.
func runs(name, karmada string, ends ...judge.Status) (entries []Entry) {
	for i, status := range ends {
		e := entry(name, status)
		e.Karmada, e.Repeat = karmada, i+1
		entries = append(entries, e)
	}
	return entries
}

func resultOf(groups ...[]Entry) (result Result) {
	for _, group := range groups {
		result.Scenarios = append(result.Scenarios, group...)
	}
	return result
}

func TestExitStatus(t *testing.T) {
	badInput := entry("typo", judge.Errored)
	badInput.BadInput = true
	// Each outranks those before it, wherever it stands in the result.
	ladder := []struct {
		entry           Entry
		lenient, strict int
	}{
		{entry("a", judge.Skipped), 0, 0},
		{entry("b", judge.Passed), 0, 0},
		{entry("c", judge.Known), 0, 1},
		{entry("d", judge.NotReproduced), 0, 1},
		{entry("e", judge.Failed), 1, 1},
		{entry("f", judge.Errored), 3, 3},
		{badInput, 2, 2},
	}
	g := NewWithT(t)
	for i, high := range ladder {
		for _, low := range ladder[:i+1] {
			for _, entries := range [][]Entry{{low.entry, high.entry}, {high.entry, low.entry}} {
				result := Result{Scenarios: entries}
				g.Expect(result.ExitStatus(false)).To(Equal(high.lenient), "%v", entries)
				g.Expect(result.ExitStatus(true)).To(Equal(high.strict), "%v", entries)
			}
		}
	}
}

func TestRates(t *testing.T) {
	g := NewWithT(t)
	result := resultOf(
		runs("once", "v1", judge.Failed),
		runs("mixed", "v1", judge.Passed, judge.Failed, judge.Passed),
		runs("steady", "v1", judge.Known, judge.Known),
	)
	g.Expect(fmt.Sprint(result.Rates())).To(Equal("[mixed: failed 1/3 (33.3%), passed 2/3 (66.7%), flaky steady: known 2/2 (100%)]"))

	result = resultOf(runs("web", "v1", judge.Failed, judge.Failed), runs("web", "v2", judge.Passed, judge.Skipped))
	g.Expect(fmt.Sprint(result.Rates())).To(Equal("[web on Karmada v1: failed 2/2 (100%) web on Karmada v2: passed 1/2 (50%), skipped 1/2 (50%)]"))
}

func TestCompare(t *testing.T) {
	type ends = []judge.Status
	for _, tc := range []struct {
		before, now            ends
		failing, notReproduced string
	}{
		{ends{judge.Passed}, ends{judge.Passed, judge.Failed}, "[web on Karmada v1: failed, was passed]", "[]"},
		{ends{judge.Known}, ends{judge.Errored}, "[web on Karmada v1: error, was known]", "[]"},
		{ends{judge.Errored}, ends{judge.Failed}, "[web on Karmada v1: failed, was error]", "[]"},
		{nil, ends{judge.Failed}, "[web on Karmada v1: failed, not in the baseline]", "[]"},
		{ends{judge.Passed, judge.Failed}, ends{judge.Failed}, "[]", "[]"},
		{ends{judge.Failed}, ends{judge.Errored}, "[]", "[]"},
		{ends{judge.Failed}, ends{judge.Passed}, "[]", "[]"},
		{ends{judge.Known, judge.NotReproduced}, ends{judge.NotReproduced}, "[]", "[web on Karmada v1: not-reproduced, was known]"},
		{ends{judge.Known}, ends{judge.NotReproduced, judge.Known}, "[]", "[]"},
		{ends{judge.NotReproduced}, ends{judge.NotReproduced}, "[]", "[]"},
	} {
		t.Run(fmt.Sprint(tc.before, tc.now), func(t *testing.T) {
			g := NewWithT(t)
			got := resultOf(runs("web", "v1", tc.now...)).Compare(resultOf(runs("web", "v1", tc.before...)))
			g.Expect(fmt.Sprint(got.NewlyFailing)).To(Equal(tc.failing))
			g.Expect(fmt.Sprint(got.NewlyNotReproduced)).To(Equal(tc.notReproduced))
		})
	}
}

func TestCompareFollowsAReleaseWhoseVersionMoves(t *testing.T) {
	baseline := resultOf(runs("web", "v1", judge.Failed), runs("web", "master-abc", judge.Passed))
	tonight := resultOf(runs("web", "v1", judge.Failed), runs("web", "master-def", judge.Failed))
	NewWithT(t).Expect(fmt.Sprint(tonight.Compare(baseline).NewlyFailing)).To(Equal("[web on Karmada master-def: failed, was passed]"))
}
