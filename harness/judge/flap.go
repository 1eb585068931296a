package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/jsonvalue"
)

const (
	maxValues = 4
	maxFields = 256
)

// history follows one field of one object.
type history struct {
	current uint64
	// left holds the values that the field has left since it last came back to one, oldest first.
	left []pastValue
	used credit
	duel duel
}

type pastValue struct {
	hash uint64
	// until is the change that ended it.
	until *event
}

// checkFields applies the rules flap and fight, which share each field's history.
func (j *Judge) checkFields(c *change) {
	t := j.stretch.track(c.Ref)
	if c.Verb != recording.Update || c.opaque || len(t.fields) > maxFields {
		t.fields = nil
	}
	flap := occurrence{rule: Flap, object: c.object}
	fight := occurrence{rule: Fight, object: c.object}
	for _, d := range c.diff {
		if c.ByStep || c.followsPods(d.Field) {
			delete(t.fields, d.Field)
			continue
		}
		if d.Reordered || echoesReorder(d) {
			continue
		}
		before, after := valueHash(d.Before), valueHash(d.After)
		h := t.history(d.Field, before)
		left := h.move(after, c.event)
		churned := left != nil && !j.expired(left.link.Time) && !j.stepsMovedField(c.object, d.Field, &h.used, left.at)
		if churned && !j.comesAndGoes(d.Field) {
			flap.add(d.Field, left, c.event)
		}
		if left != nil && !churned {
			h.duel = duel{}
		}
		if rival := h.duel.move(before, after, c.event); rival != nil {
			fight.add(d.Field, rival, c.event)
			fight.what = fmt.Sprintf("was fought over: %s and %s kept undoing each other's change to", rival.link.Writer, c.Writer)
		}
	}
	if len(flap.fields) > 0 {
		flap.what = "changed and changed back, and no step did that:"
		j.report(flap)
	}
	if len(fight.fields) > 0 {
		j.report(fight)
	}
}

func valueHash(raw []byte) uint64 { return jsonvalue.UnorderedHash(gjson.ParseBytes(raw)) }

// comesAndGoes is true for fields that return to earlier values in any healthy cluster.
func (j *Judge) comesAndGoes(field string) bool {
	followsCondition := strings.HasPrefix(field, "/spec/taints/node.kubernetes.io~1") || strings.HasPrefix(field, "/spec/taints/cluster.karmada.io~1")
	// With no scenario, whoever scales a workload, an autoscaler or a person elsewhere, may be unseen.
	return isStatus(field) || followsCondition || j.unscripted() && strings.HasSuffix(field, "replicas")
}

// echoesReorder is true when the scheduler notes a placement that differs only in order, which
// reorder and reschedule already report.
func echoesReorder(d recording.FieldChange) bool {
	inner := func(raw []byte) uint64 { return valueHash([]byte(gjson.ParseBytes(raw).Str)) }
	return d.Field == appliedPlacement && inner(d.Before) == inner(d.After)
}

// followsPods is true for the fields of Endpoints and slices that come and go with pods, such as
// the ports that an empty placeholder lacks. checkEndpoints judges those, knowing the pods.
func (c *change) followsPods(field string) bool {
	switch key := metadataKey(field); {
	case !listsEndpoints(c.Ref) && (!isWork(c.Ref) || !listsEndpoints(c.object.subject)):
		return false
	case key == "endpoints.kubernetes.io/over-capacity", key == "resourcetemplate.karmada.io/managed-annotations":
		return true // the second lists the annotation with the trigger's time, which comes and goes
	case isWork(c.Ref):
		return isMembership(field) || under(inManifest(field), "/ports")
	case !isContent(field):
		return false
	case c.before.slice.listed == 0 || c.object.slice.listed == 0:
		return true
	}
	return isMembership(field) && (gjson.GetBytes(c.before.raw, anyTarget).Exists() || gjson.GetBytes(c.Object, anyTarget).Exists())
}

// anyTarget finds an endpoint's targetRef in a slice or in Endpoints.
const anyTarget = `[endpoints.#.targetRef,subsets.#.addresses.#.targetRef,subsets.#.notReadyAddresses.#.targetRef]|@flatten:{"deep":true}|0`

// history returns the field's history, or a new one if it does not end in the given value.
func (t *track) history(field string, current uint64) *history {
	if h := t.fields[field]; h != nil && h.current == current {
		return h
	}
	if t.fields == nil {
		t.fields = map[string]*history{}
	}
	t.fields[field] = &history{current: current}
	return t.fields[field]
}

// move records a new value. If the field had it before, move returns the change that took it away.
func (h *history) move(to uint64, by *event) *event {
	from := h.current
	h.current = to
	if i := slices.IndexFunc(h.left, func(past pastValue) bool { return past.hash == to }); i >= 0 {
		left := h.left[i].until
		h.left = nil
		return left
	}
	h.left = push(h.left, pastValue{hash: from, until: by}, maxValues)
	return nil
}
