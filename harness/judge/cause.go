package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/recording"
)

// causeOf picks the change that most likely set this one off. Nothing records that, so it goes by
// what derives from what, by the values that were passed on, and by order.
func (j *Judge) causeOf(c *change, effects []uint64) *event {
	own := j.stretch.peek(c.object.identity()).recent
	switch {
	case isBinding(c.Ref):
		return j.causeOfBinding(c, own)
	case c.isOnlyStatus(), isPod(c.Ref) && c.Verb == recording.Update && !c.removes():
		return cmp.Or(last(own), j.stretch.lastAction)
	case c.Verb == recording.Delete && c.before.terminating && len(own) > 0:
		return last(own)
	case isTemplate(c.Ref) && len(c.object.owners) == 0:
		written, steered := last(own), j.lastSteering(c.Ref)
		// Of one step's template and policy, the template leads to its binding.
		if written != nil && steered != nil && written.link.Step != "" && written.link.Step == steered.chain[0].link.Step {
			steered = nil
		}
		return newest(written, steered, j.stretch.lastAction)
	}
	sources := j.world.sources(c.object)
	if work, found := j.world.carriers[c.Ref]; found && c.removes() {
		sources = append(sources, work) // Karmada has been known to delete a slice with the Work that collected it
	}
	if cause := j.sharingAnEffect(sources, effects); cause != nil {
		return cause
	}
	candidates := []*event{j.latestAmong(movedPods(c)), j.latestAmong(sources)}
	if !isWork(c.Ref) {
		// Failing that, a controller is setting right what another writer did.
		return cmp.Or(firstAfter(last(own), candidates...), newest(last(own), j.stretch.lastAction), newest(candidates...))
	}
	placed := c.object.subject
	if c.object.slice.service != "" {
		placed = c.object.service()
	}
	if c.removes() && c.object.collected {
		candidates = nil // its slice is still there, or that would have been the cause
	}
	candidates = append(candidates, j.lastSteering(placed), j.stretch.lastCluster, j.stretch.lastAction)
	return cmp.Or(firstAfter(last(own), candidates...), newest(candidates...))
}

func (j *Judge) causeOfBinding(c *change, own []*event) *event {
	var previous, byOthers *event
	for _, e := range own {
		if e.link.Writer == c.Writer {
			previous = e
		} else {
			byOthers = e
		}
	}
	candidates := []*event{
		j.latestAmong(j.world.sources(c.object)), j.lastSteering(c.object.subject), j.stretch.lastCluster,
		j.stretch.lastAction, j.stretch.lastSummary,
	}
	// The scheduler answers to the binding itself. Other writers bring news from outside.
	if strings.Contains(c.Writer, "scheduler") || c.isOnlyStatus() {
		if cause := firstAfter(previous, byOthers); cause != nil {
			return cause
		}
	}
	return cmp.Or(firstAfter(previous, candidates...), newest(candidates...), last(own))
}

// lastSteering returns the latest change to a policy or MultiClusterService that may place the object.
func (j *Judge) lastSteering(ref recording.Ref) *event {
	latest := newest(j.stretch.lastPolicy[ref.Namespace], j.stretch.lastPolicy[""])
	if ref.Kind == "Service" {
		return newest(latest, last(j.stretch.peek(multiClusterService(ref)).recent))
	}
	return latest
}

func (j *Judge) sharingAnEffect(sources []recording.Ref, effects []uint64) *event {
	var found *event
	for _, source := range sources {
		for _, e := range j.stretch.peek(source).recent {
			if slices.ContainsFunc(e.effects, func(effect uint64) bool { return slices.Contains(effects, effect) }) {
				found = newest(found, e)
			}
		}
	}
	return found
}

func (j *Judge) latestAmong(refs []recording.Ref) *event {
	var found *event
	for _, ref := range refs {
		found = newest(found, last(j.stretch.peek(ref).recent))
	}
	return found
}

// movedPods lists the pods that became ready or stopped being so in a member's own endpoints.
func movedPods(c *change) []recording.Ref {
	before, after := c.before.slice.ready, c.object.slice.ready
	if c.Verb != recording.Update || c.object.slice.provider != "" {
		return nil
	}
	var pods []recording.Ref
	for _, e := range append(missingFrom(before, after), missingFrom(after, before)...) {
		pods = append(pods, e.pod)
	}
	return pods
}

func last(events []*event) *event {
	if len(events) == 0 {
		return nil
	}
	return events[len(events)-1]
}

func newest(events ...*event) *event {
	var found *event
	for _, e := range events {
		if e != nil && (found == nil || e.at > found.at) {
			found = e
		}
	}
	return found
}

// firstAfter returns the first candidate that came after the given event.
func firstAfter(since *event, candidates ...*event) *event {
	for _, e := range candidates {
		if e != nil && (since == nil || e.at > since.at) {
			return e
		}
	}
	return nil
}
