package judge

import (
	"slices"
	"strings"
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

// Judge judges one recording as it streams by. It holds the live objects and a capped history of
// the open stretch. It is not safe for concurrent use.
type Judge struct {
	header recording.Header
	// failing is the scope in which a finding is an error.
	failing recording.Scope
	end     *recording.End
	// problem is the first reason why the recording cannot be trusted.
	problem string
	// clock numbers the entries, and so orders changes and steps alike.
	clock       int64
	first, last time.Time

	world   *world
	steps   steps
	stretch *stretch
	ledger  ledger
	judged  int
	writes  map[writeKey]*WriteCount
}

// New returns a Judge that has seen nothing yet.
func New() *Judge {
	return &Judge{
		failing: recording.Scope{Kinds: recording.DefaultKinds()},
		world:   newWorld(),
		stretch: newStretch(recording.Stretch{}),
		writes:  map[writeKey]*WriteCount{},
	}
}

// Add takes the recording's next entry. The caller must not alter a change's Object afterwards.
func (j *Judge) Add(entry recording.Entry) {
	switch {
	case entry.Header != nil:
		j.tick(entry.Header.Time)
		j.header = *entry.Header
		if len(j.header.Kinds) > 0 {
			j.failing.Kinds = j.header.Kinds
		}
	case j.end != nil: // teardown is not judged
	case entry.Change != nil:
		j.tick(entry.Change.Time)
		j.addChange(entry.Change)
	case entry.Attempt != nil:
		j.tick(entry.Attempt.Time)
		j.addAttempt(entry.Attempt)
	case entry.Step != nil:
		j.tick(entry.Step.Time)
		j.startStep(entry.Step)
	case entry.StepEnd != nil:
		j.tick(entry.StepEnd.Time)
		j.endStep(entry.StepEnd)
	case entry.Stretch != nil:
		j.tick(entry.Stretch.Time)
		j.startStretch(*entry.Stretch)
	case entry.Unrest != nil:
		j.tick(entry.Unrest.Time)
		j.checkLoops(entry.Unrest)
	case entry.Crash != nil:
		j.tick(entry.Crash.Time)
		j.reportCrash(entry.Crash)
	case entry.Gap != nil:
		gap := entry.Gap
		j.distrust("changes may have been lost in " + strings.TrimSpace(gap.Cluster+" "+gap.Kind) + ": " + gap.Message)
	case entry.End != nil:
		j.tick(entry.End.Time)
		j.end = entry.End
	}
}

func (j *Judge) tick(now time.Time) {
	j.clock++
	if j.first.IsZero() {
		j.first = now
	}
	if now.After(j.last) {
		j.last = now
	}
}

func (j *Judge) distrust(reason string) {
	if j.problem == "" {
		j.problem = reason
	}
}

// unscripted is true for a recording in which no steps mark out the stretches.
func (j *Judge) unscripted() bool { return j.header.WindowSeconds > 0 }

// expired reports whether what happened then is too long ago to be part of the same churn.
func (j *Judge) expired(then time.Time) bool {
	return j.unscripted() && j.last.Sub(then).Seconds() > j.header.WindowSeconds
}

// change is a recorded change together with what it did to its object.
type change struct {
	*recording.Change
	object *object
	// before is the object as it was. It is not live if it was unknown.
	before object
	diff   []recording.FieldChange
	// opaque is set for an update whose earlier or later state was not recorded.
	opaque bool
	event  *event
}

func (j *Judge) addChange(recorded *recording.Change) {
	c := &change{Change: recorded}
	c.object, c.before = j.world.apply(recorded)
	if c.Verb == recording.Existing {
		j.count(c.object, j.failing.Contains(c.Ref))
		return
	}
	if c.Verb == recording.Update && !j.compare(c) {
		j.tally(c.Writer, c.Ref).NoOps++
		return
	}
	j.count(c.object, true)
	j.tally(c.Writer, c.Ref).Changes++

	c.event = j.trace(c)
	j.noteAct(c)
	j.notePod(c)
	j.noteBeat(c)
	j.noteSuccess(c.Ref, c.Writer)

	j.checkRecreate(c)
	j.checkFields(c)
	j.checkEndpoints(c)
	j.checkReorder(c)
	j.checkReschedule(c)
	j.checkQuiet(c)

	j.remember(c)
	if c.Verb == recording.Delete {
		j.bury(c.Ref)
	}
}

// compare works out what an update did, and reports whether it did anything.
func (j *Judge) compare(c *change) bool {
	if len(c.before.raw) == 0 || len(c.Object) == 0 || c.before.uid != c.object.uid {
		c.opaque = true
		return true
	}
	c.diff = recording.Diff(c.before.raw, c.Object)
	// Karmada refreshes this on a timer. It is no churn, but it may set some off.
	const summary = "/status/resourceSummary"
	if isCluster(c.Ref) && c.touches(summary) {
		link := Link{Seq: c.Seq, Time: c.Time, Ref: c.Ref, Verb: string(c.Verb), Writer: c.Writer, Fields: []string{summary}}
		j.stretch.lastSummary = newEvent(j.clock, link, nil)
		c.diff = slices.DeleteFunc(c.diff, func(d recording.FieldChange) bool { return under(d.Field, summary) })
	}
	return len(c.diff) > 0
}

func (c *change) fields() []string {
	fields := make([]string, len(c.diff))
	for i, d := range c.diff {
		fields[i] = d.Field
	}
	return slices.Compact(fields)
}

// touches reports whether the change altered the field or anything in it, order aside.
func (c *change) touches(field string) bool {
	return slices.ContainsFunc(c.diff, func(d recording.FieldChange) bool { return !d.Reordered && under(d.Field, field) })
}

// removes reports whether the change deleted the object or began to.
func (c *change) removes() bool {
	return c.Verb == recording.Delete || c.object.terminating && !c.before.terminating
}

func (j *Judge) count(o *object, judged bool) {
	if judged && !o.counted {
		o.counted = true
		j.judged++
	}
}

type writeKey struct{ writer, cluster, kind string }

func (j *Judge) tally(writer string, ref recording.Ref) *WriteCount {
	key := writeKey{writer, ref.Cluster, ref.Kind}
	if j.writes[key] == nil {
		j.writes[key] = &WriteCount{Writer: writer, Cluster: ref.Cluster, Kind: ref.Kind}
	}
	return j.writes[key]
}
