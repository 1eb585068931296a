package judge

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/recording"
)

const (
	// minRefusals in a row are a finding for as long as no success follows.
	minRefusals = 5
	// manyRefusals are one even then: with a controller's back-off they take minutes.
	manyRefusals = 15
	maxRefused   = 10_000
)

type refusalKey struct {
	ref    recording.Ref
	writer string
}

// refusals is a run of one writer's refused writes to one object.
type refusals struct {
	refusalKey
	count int
	first *event
	last  recording.Attempt
}

func (j *Judge) addAttempt(a *recording.Attempt) {
	if a.Code < http.StatusBadRequest {
		j.tally(a.Writer, a.Ref).NoOps++
		j.noteSuccess(a.Ref, a.Writer)
		return
	}
	j.tally(a.Writer, a.Ref).Refused++
	if a.ByStep || isRace(a) {
		return
	}
	key := refusalKey{a.Ref, a.Writer}
	run := j.stretch.refusals[key]
	if run == nil {
		if len(j.stretch.refusals) >= maxRefused {
			j.reportRefusals(&j.ledger)
			clear(j.stretch.refusals)
		}
		link := Link{Time: a.Time, Ref: a.Ref, Verb: a.Verb + " (refused)", Writer: a.Writer, Fields: []string{}}
		cause := cmp.Or(j.latestAmong(j.world.sources(j.world.get(a.Ref))), newest(j.stretch.lastByStep, j.stretch.lastAction))
		run = &refusals{refusalKey: key, first: newEvent(j.clock, link, cause)}
		j.stretch.refusals[key] = run
	}
	run.count++
	run.last = *a
}

// isRace is true for the refusals that any controller meets when another got there first.
func isRace(a *recording.Attempt) bool {
	return a.Code == http.StatusNotFound || a.Code == http.StatusConflict ||
		a.Code == http.StatusForbidden && strings.Contains(a.Message, "because it is being terminated")
}

func (j *Judge) noteSuccess(ref recording.Ref, writer string) {
	// A refused create of a generated name has no name.
	unnamed := ref
	unnamed.Name = ""
	for _, key := range []refusalKey{{ref, writer}, {unnamed, writer}} {
		if run := j.stretch.refusals[key]; run != nil {
			if run.count >= manyRefusals {
				j.report(j.rejection(run))
			}
			delete(j.stretch.refusals, key)
		}
	}
}

// reportRefusals enters the runs that no success has ended.
func (j *Judge) reportRefusals(into *ledger) {
	oldestFirst := func(a, b *refusals) int { return cmp.Compare(a.first.at, b.first.at) }
	for _, run := range slices.SortedFunc(maps.Values(j.stretch.refusals), oldestFirst) {
		if run.count >= minRefusals {
			j.reportTo(into, j.rejection(run))
		}
	}
}

func (j *Judge) rejection(run *refusals) occurrence {
	return occurrence{
		rule: Rejected, object: j.world.get(run.ref), events: []*event{run.first}, count: run.count,
		what: strings.TrimSpace(fmt.Sprintf("could not be written: each %s by %s was refused with %d %s",
			run.last.Verb, run.writer, run.last.Code, run.last.Message)),
	}
}
