package judge

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fedrig/fedrig/harness/recording"
)

const (
	maxActs     = 64
	maxSteering = 512
)

// act is something of substance that a step did. Only acts excuse churn.
type act struct {
	at   int64
	time time.Time
	step int
	ref  recording.Ref
	// made is set for a creation.
	made bool
	// edit is set for an update that is no deletion. Its fields are empty where they are unknown.
	edit   bool
	fields []string
	// selecting is set for an edit to a label that a policy selects by.
	selecting bool
	// undone is set where a controller is expected to put back what the step changed.
	undone bool
	// selectors are those of a policy, before and after. None means that it may concern anything.
	selectors []selector
}

type selector struct{ kind, name string }

func (j *Judge) noteAct(c *change) {
	acting := j.steps.acting
	// A join or an unjoin is one act, however many writes it takes.
	if !c.ByStep || acting.inside("stir") || isCluster(c.Ref) && acting.inside("join", "unjoin") {
		return
	}
	a := act{at: j.clock, time: c.Time, step: -int(j.clock), ref: c.Ref, edit: c.Verb == recording.Update && !c.removes()}
	a.made = c.Verb == recording.Create
	if acting != nil {
		a.step = acting.ID
	}
	if a.edit {
		a.fields = slices.DeleteFunc(c.fields(), func(field string) bool {
			return isStatus(field) || isDigest(field) || isTemplate(c.Ref) && isKarmadasMark(field)
		})
		a.selecting = slices.ContainsFunc(a.fields, j.selectedBy)
		if len(a.fields) == 0 && !c.opaque {
			return
		}
	}
	if a.made && c.Kind == "Namespace" {
		return
	}
	a.undone = c.removes() || a.edit && !isTemplate(c.Ref)
	for _, t := range j.tracksOf(c.object) {
		t.acts = push(t.acts, a, maxActs)
	}
	if c.Kind == "Node" && c.removes() {
		t := j.stretch.track(anyNode(c.Cluster))
		t.acts = push(t.acts, a, maxActs)
	}
	if steers(c.Ref) && (a.changesContent() || a.selecting) {
		a.undone, a.selectors = false, selectors(c.before.raw, c.Object)
		j.steer(a)
	}
}

func (j *Judge) steer(a act) { j.stretch.steering = push(j.stretch.steering, a, maxSteering) }

// tracksOf returns the object's own track, and that of its identity if it has another.
func (j *Judge) tracksOf(o *object) []*track {
	if identity := o.identity(); identity != o.Ref {
		return []*track{j.stretch.track(o.Ref), j.stretch.track(identity)}
	}
	return []*track{j.stretch.track(o.Ref)}
}

// selectedBy reports whether the field is a label that some policy mentions.
func (j *Judge) selectedBy(field string) bool {
	if !under(field, "/metadata/labels") {
		return false
	}
	key := strconv.Quote(metadataKey(field))
	for _, policy := range j.world.policies {
		if bytes.Contains(policy.raw, []byte(key)) && strings.Contains(gjson.GetBytes(policy.raw, "spec").Raw, key) {
			return true
		}
	}
	return false
}

func selectors(states ...[]byte) []selector {
	var all []selector
	for _, state := range states {
		spec := gjson.GetBytes(state, "spec")
		listed := spec.Get("resourceSelectors").Array()
		if spec.Exists() && (len(listed) == 0 || spec.Get("propagateDeps").Bool()) {
			return nil
		}
		for _, item := range listed {
			all = append(all, selector{kind: item.Get("kind").Str, name: item.Get("name").Str})
		}
	}
	return all
}

func (a act) changesContent() bool {
	return len(a.fields) == 0 || slices.ContainsFunc(a.fields, isContent)
}

// steersObject reports whether this act on a policy or its like may concern the object.
func (a act) steersObject(ref recording.Ref) bool {
	if a.ref.Namespace != "" && a.ref.Namespace != ref.Namespace {
		return false
	}
	if a.ref.Kind == "MultiClusterService" {
		return ref.Kind == "Service" && ref.Name == a.ref.Name
	}
	return len(a.selectors) == 0 || slices.ContainsFunc(a.selectors, func(s selector) bool {
		return s.kind == ref.Kind && (s.name == "" || s.name == ref.Name)
	})
}
