package judge

import (
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

// maxBuried is how many deleted objects a stretch remembers.
const maxBuried = 20_000

// stretch holds all that is forgotten when the next stretch starts.
type stretch struct {
	recording.Stretch
	opener *step
	// ended is when the step that opened the stretch ended, or zero.
	ended  time.Time
	tracks map[recording.Ref]*track
	// buried lists the deleted objects, oldest first.
	buried []recording.Ref
	// steering holds the steps' acts on policies, Clusters and their like.
	steering []act
	refusals map[refusalKey]*refusals

	// The latest events that may have set off a change without being its object's source.
	lastPolicy  map[string]*event // by namespace
	lastCluster *event
	lastByStep  *event
	lastSummary *event // of a Cluster's resources
	lastAction  *event // a step that writes nothing, such as a restart
}

// track is the history, within a stretch, of one object or of one identity of slices.
type track struct {
	recent    []*event
	acts      []act
	fields    map[string]*history
	pulse     pulse
	departure departure
	endpoints endpointHistory
	schedule  scheduleState
	// disturbed is when a pod last gave a reason to be taken out of a Service.
	disturbed time.Time
}

func newStretch(start recording.Stretch) *stretch {
	return &stretch{
		Stretch:    start,
		tracks:     map[recording.Ref]*track{},
		refusals:   map[refusalKey]*refusals{},
		lastPolicy: map[string]*event{},
	}
}

func (s *stretch) track(ref recording.Ref) *track {
	if s.tracks[ref] == nil {
		s.tracks[ref] = &track{}
	}
	return s.tracks[ref]
}

// peek is like track for reading only: it makes no entry.
func (s *stretch) peek(ref recording.Ref) *track {
	if found := s.tracks[ref]; found != nil {
		return found
	}
	return &untouched
}

var untouched track

func (j *Judge) startStretch(start recording.Stretch) {
	j.reportRefusals(&j.ledger)
	for _, ref := range j.stretch.buried {
		j.world.forget(ref)
	}
	j.stretch = newStretch(start)
	j.steps.acting = nil
	// A stretch may be announced before its step or after it.
	if opener := j.steps.find(start.Step); opener != nil {
		j.enter(opener)
	}
}

func (j *Judge) bury(ref recording.Ref) {
	s := j.stretch
	s.buried = append(s.buried, ref)
	if len(s.buried) > maxBuried {
		for _, gone := range j.world.forget(s.buried[0]) {
			delete(s.tracks, gone)
		}
		s.buried = s.buried[1:]
	}
}

// push appends to a list that keeps only its newest items.
func push[T any](list []T, item T, limit int) []T {
	if len(list) >= limit {
		list = list[:copy(list, list[1:])]
	}
	return append(list, item)
}
