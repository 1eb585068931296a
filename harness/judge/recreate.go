package judge

import "github.com/fedrig/fedrig/harness/recording"

// departure follows an object's going and coming back.
type departure struct {
	// gone is the deletion that no creation has followed yet.
	gone *event
	used credit
	// born is when it was first made, if that was in this stretch.
	born int64
	// returned is when it last came back, and excused whether steps did that.
	returned int64
	excused  bool
}

func (j *Judge) checkRecreate(c *change) {
	o := c.object
	if c.Verb == recording.Update || isReplaceable(c) {
		return
	}
	named, alike := &j.stretch.track(o.Ref).departure, &j.stretch.track(o.identity()).departure
	if c.Verb == recording.Delete {
		named.gone = c.event
		// While another slice of the same identity lives, nothing is missing.
		if j.world.alike[o.identity()] == 0 {
			alike.gone = c.event
		}
		return
	}
	// A controller with a stale cache may make the Endpoints of a deleted Service once more, in passing.
	if service := j.world.objects[o.service()]; service != nil && !service.live && j.isMembersOwn(o) {
		return
	}
	gone := named.gone
	if gone == nil {
		gone = alike.gone
	}
	named.gone, alike.gone = nil, nil
	if gone == nil && alike.born == 0 {
		alike.born = j.clock
	}
	if gone == nil || j.expired(gone.link.Time) {
		return
	}
	alike.excused = c.ByStep || j.followsProvider(o, gone) || j.stepsMovedObject(o, &alike.used, gone.at)
	alike.returned = j.clock
	if !alike.excused {
		j.report(occurrence{rule: Recreate, object: o, events: []*event{gone, c.event}, what: "was deleted and made again, and no step did that"})
	}
}

// isReplaceable is true for what a workload's controller names and replaces as a matter of course.
func isReplaceable(c *change) bool {
	managed := isPod(c.Ref) || c.Group == "apps" && (c.Kind == "ReplicaSet" || c.Kind == "ControllerRevision")
	return managed && (len(c.object.owners) > 0 || len(c.Object) == 0)
}

// followsProvider is true when a dispatched slice gave way to another only because the provider
// swapped its own in good order. The two travel apart, so the deletion may arrive first.
func (j *Judge) followsProvider(o *object, gone *event) bool {
	if !isSlice(o.Ref) || o.slice.provider == "" || gone.link.Name == o.Name || j.world.alike[o.origin()] == 0 {
		return false
	}
	origin := j.stretch.peek(o.origin()).departure
	return origin.returned == 0 || origin.excused
}
