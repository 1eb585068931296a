package judge

import "slices"

func (j *Judge) checkReorder(c *change) {
	var lists []string
	for _, d := range c.diff {
		switch {
		case isStatus(d.Field):
		case !d.Reordered:
			return
		default:
			lists = append(lists, d.Field)
		}
	}
	if len(lists) == 0 || c.ByStep || j.skippedAState(c.object) {
		return
	}
	// A copy follows when a step reorders a list in its template or its policy.
	acts := j.actsOn(c.object, true, act.changesContent)
	if slices.ContainsFunc(acts, func(a act) bool { return a.edit && !isCluster(a.ref) }) {
		return
	}
	j.report(occurrence{rule: Reorder, object: c.object, fields: lists, events: []*event{c.event}, what: "was written only to change the order of"})
}

// skippedAState is true for a slice's copy or Work after the slice really changed. If an endpoint
// left and came back faster than the copy follows, all that the copy sees is a new order.
func (j *Judge) skippedAState(o *object) bool {
	source := o.subject
	switch {
	case o.slice.provider != "":
		source = o.origin()
	case !o.collected:
		return false
	}
	return slices.ContainsFunc(j.stretch.peek(source).recent, func(e *event) bool { return e.movesEndpoints })
}
