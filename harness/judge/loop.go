package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

const (
	beatLength = 100 * time.Millisecond
	maxBeats   = 64
	// minLoopChanges is more than an object gets in passing through a backlog.
	minLoopChanges = 6
)

// pulse records when an object changed by itself.
type pulse struct {
	beats []beat
	total int
	// latest holds its last few changes.
	latest []*event
}

type beat struct {
	start   time.Time
	changes int
	// routine counts those among them that any long rollout brings.
	routine int
}

func (j *Judge) noteBeat(c *change) {
	if c.ByStep {
		return
	}
	p := &j.stretch.track(c.object.identity()).pulse
	if n := len(p.beats); n == 0 || c.Time.Sub(p.beats[n-1].start) >= beatLength {
		p.beats = push(p.beats, beat{start: c.Time}, maxBeats)
	}
	p.beats[len(p.beats)-1].changes++
	p.total++
	p.latest = push(p.latest, c.event, 3)
	if j.isRoutine(c) {
		p.beats[len(p.beats)-1].routine++
	}
}

func (j *Judge) isRoutine(c *change) bool {
	scales := slices.ContainsFunc(c.diff, func(d recording.FieldChange) bool { return strings.HasSuffix(d.Field, "replicas") })
	return scales || c.event.movesEndpoints || c.opaque && c.Kind != "Service" || c.isOnlyStatus() && !j.failing.Contains(c.Ref)
}

// keptChanging counts the object's changes during the unrest. It returns 0 unless they went on
// through each of its last three quarters, as a backlog's do not.
func (p *pulse) keptChanging(unrest *recording.Unrest) int {
	quarter := max(unrest.Time.Sub(unrest.Since)/4, 1)
	var busy [4]bool
	changes, beats := 0, 0
	for _, b := range p.beats {
		if unrest.Inferred {
			b.changes -= b.routine // nothing waited for them to end
		}
		if b.changes > 0 && !b.start.Before(unrest.Since) {
			busy[min(b.start.Sub(unrest.Since)/quarter, 3)] = true
			changes += b.changes
			beats++
		}
	}
	// When all the beats that are kept fall inside the unrest, there were more before them.
	overflowed := len(p.beats) == maxBeats && !p.beats[0].start.Before(unrest.Since)
	throughout := busy[1] && busy[2] || overflowed && beats >= maxBeats/4
	if !busy[3] || !throughout || changes < minLoopChanges {
		return 0
	}
	if overflowed && !unrest.Inferred {
		return p.total
	}
	return changes
}

func (j *Judge) checkLoops(unrest *recording.Unrest) {
	waited := unrest.Time.Sub(unrest.Since).Round(time.Second)
	var loops []occurrence
	for _, t := range j.stretch.tracks {
		changes := t.pulse.keptChanging(unrest)
		if changes == 0 {
			continue
		}
		latest := t.pulse.latest
		loop := occurrence{rule: Loop, object: j.world.get(latest[len(latest)-1].link.Ref), events: latest, count: changes}
		loop.what = fmt.Sprintf("kept changing for %s, so that rest never came", waited)
		for _, e := range latest {
			loop.fields = union(loop.fields, e.link.Fields)
		}
		if len(loop.fields) > 0 {
			loop.what += ":"
		}
		loops = append(loops, loop)
	}
	slices.SortFunc(loops, func(a, b occurrence) int { return cmp.Compare(a.events[0].at, b.events[0].at) })
	for _, loop := range loops {
		j.report(loop)
	}
	if len(loops) == 0 && !unrest.Inferred {
		j.distrust(fmt.Sprintf("the federation did not come to rest in %s, though no one object kept changing; "+
			"if it was working off a backlog, give the step a longer timeout", waited))
	}
}
