package judge_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

// randomHistory plays random troubles and ordinary operations in a namespace of its own.
func randomHistory(random *rand.Rand, namespace string) []recording.Entry {
	s := newFederation()
	plays := []func(){
		func() { s.withdraw()() },
		s.replaceTemplate,
		func() { s.flapLabel(karmada, service, "x") },
		func() { s.flapLabel(user, template, "x") },
		func() { s.put(karmada, service, s.remove(user, service)) },
		func() { s.toggle(user, podA, podReady(false), podReady(true)) },
		func() { s.toggle(kube, ownSlice, nativeSlice("b"), nativeSlice("a", "b")) },
		func() { s.toggle(karmada, dispatched, dispatchedSlice("b", "a"), dispatchedSlice("a", "b")) },
	}
	for range 12 {
		plays[random.IntN(len(plays))]()
	}
	for _, entry := range s.entries[1:] {
		c := entry.Change
		c.Object = []byte(strings.ReplaceAll(string(c.Object), `"shop"`, `"`+namespace+`"`))
		if c.Namespace == "shop" {
			c.Namespace = namespace
		} else {
			c.Name += namespace
		}
	}
	return s.entries[1:]
}

func TestOrderAmongUnrelatedObjectsAltersNoFinding(t *testing.T) {
	describe := func(entries []recording.Entry) []string {
		var all []string
		for _, f := range judged(entries).Findings() {
			all = append(all, fmt.Sprint(f.Rule, f.Severity, f.Ref, f.Fields, f.Writers, f.Count, route(f)))
		}
		slices.Sort(all)
		return all
	}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		histories := [][]recording.Entry{randomHistory(random, "a"), randomHistory(random, "b"), randomHistory(random, "c")}
		want := describe(slices.Concat(histories...))
		var shuffled []recording.Entry
		for len(histories) > 0 {
			i := random.IntN(len(histories))
			shuffled = append(shuffled, histories[i][0])
			if histories[i] = histories[i][1:]; len(histories[i]) == 0 {
				histories = slices.Delete(histories, i, i+1)
			}
		}
		if got := describe(shuffled); len(want) == 0 || !slices.Equal(got, want) {
			t.Fatalf("seed %d:\ngot  %q\nwant %q", seed, got, want)
		}
	}
}

// judgeEndlessStretch feeds one stretch in which 500 Services churn and pods with new names come
// and go. It returns the time spent in the judge and the largest heap seen.
func judgeEndlessStretch(changes int) (spent time.Duration, peak uint64) {
	const services = 500
	random := rand.New(rand.NewPCG(1, 0))
	var histories [][]recording.Entry
	for i := range services {
		histories = append(histories, randomHistory(random, fmt.Sprint("ns-", i)))
	}
	j, now, fed := judge.New(), time.Now(), 0
	feed := func(c recording.Change) {
		fed++
		c.Seq, c.Time, c.Object = int64(fed), now.Add(time.Duration(fed)*time.Millisecond), slices.Clone(c.Object)
		j.Add(recording.Entry{Change: &c})
	}
	runtime.GC()
	start := time.Now()
	for round := 0; fed < changes; round++ {
		for _, entry := range histories[round%services] {
			if entry.Change.Verb != recording.Existing || round < services {
				feed(*entry.Change)
			}
		}
		for i := range 10 {
			pod := recording.Change{Ref: ref("member1", "", "Pod", fmt.Sprint("pod-", round, "-", i)), Writer: kube, Object: []byte(`{}`)}
			for _, pod.Verb = range []recording.Verb{recording.Create, recording.Delete} {
				feed(pod)
			}
		}
		if round%100 == 0 {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			peak = max(peak, stats.HeapInuse)
		}
	}
	j.Verdict()
	return time.Since(start), peak
}

// BenchmarkJudge compares 1,000,000 changes with 100,000. The targets are a time ratio of at most
// 12 and a heap under 1 GiB.
func BenchmarkJudge(b *testing.B) {
	for b.Loop() {
		small, _ := judgeEndlessStretch(100_000)
		large, peak := judgeEndlessStretch(1_000_000)
		b.ReportMetric(small.Seconds(), "s/100k")
		b.ReportMetric(large.Seconds(), "s/1M")
		b.ReportMetric(large.Seconds()/small.Seconds(), "time-ratio")
		b.ReportMetric(float64(peak)/(1<<20), "peak-heap-MiB")
	}
}
