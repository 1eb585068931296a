package recorder

import (
	"slices"
	"strings"
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

// Activity is what the recorder knows of how close the clusters are to rest.
type Activity struct {
	LastChange, LastSliceDelete time.Time
	// LastObject is the one that changed last.
	LastObject recording.Ref
	// Terminating is when the newest namespace that is being deleted began to be, or zero.
	Terminating time.Time
	// Cycling is set once a field has returned to the same value again and again since LookForCycles.
	Cycling bool
}

type activity struct {
	Activity
	terminating map[objectKey]time.Time
	changes     map[objectKey]int
	returns     map[fieldValue]int
}

type fieldValue struct {
	key          objectKey
	field, value string
}

// Activity returns the state of things now.
func (r *Recorder) Activity() Activity {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.activity.Activity
	for _, since := range r.activity.terminating {
		if since.After(now.Terminating) {
			now.Terminating = since
		}
	}
	return now
}

// LookForCycles starts the count behind Activity.Cycling afresh, until the returned function is called.
func (r *Recorder) LookForCycles() (stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := &r.activity
	a.Cycling, a.changes, a.returns = false, map[objectKey]int{}, map[fieldValue]int{}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		a.changes, a.returns = nil, nil
	}
}

func (a *activity) note(o *observed, old *state) {
	if old != nil && o.verb == recording.Update && isHeartbeat(o, old) {
		return
	}
	a.LastChange, a.LastObject = o.arrived, o.feed.ref(o.key)
	switch {
	case o.feed.kind == "EndpointSlice" && o.verb == recording.Delete:
		a.LastSliceDelete = o.arrived
	case o.feed.kind == "Namespace" && o.verb == recording.Delete:
		delete(a.terminating, o.key)
	case o.feed.kind == "Namespace" && o.terminating && (old == nil || !old.terminating):
		if a.terminating == nil {
			a.terminating = map[objectKey]time.Time{}
		}
		a.terminating[o.key] = o.arrived
	}
	if a.changes != nil && old != nil {
		a.countReturns(o, old)
	}
}

// isHeartbeat reports whether an update only brings a periodic report up to date.
func isHeartbeat(o *observed, old *state) bool {
	if o.feed.kind != "Cluster" && o.feed.kind != "Node" {
		return false
	}
	return !slices.ContainsFunc(recording.Diff(old.object, o.object), func(change recording.FieldChange) bool {
		return !strings.HasPrefix(change.Field, "/status/resourceSummary") && !strings.HasPrefix(change.Field, "/status/images")
	})
}

// countReturns spares a run the whole timeout when an object plainly goes round in circles. Status
// is left out: a long rollout moves its counts to and fro, and still ends.
func (a *activity) countReturns(o *observed, old *state) {
	const busy, circles = 20, 20
	if a.changes[o.key]++; a.changes[o.key] < busy {
		return
	}
	for _, change := range recording.Diff(old.object, o.object) {
		if !strings.HasPrefix(change.Field, "/status") && !change.Reordered {
			value := fieldValue{o.key, change.Field, string(change.After)}
			a.returns[value]++
			a.Cycling = a.Cycling || a.returns[value] >= circles
		}
	}
}
