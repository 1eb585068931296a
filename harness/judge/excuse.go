package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/recording"
)

// actsOn lists, oldest first, the acts that could have moved the object: the making or deleting of
// anything in its lineage, those edits to it that bear on the matter, and, if steered is set, what
// was done to the policies, MultiClusterServices and Clusters that place it.
func (j *Judge) actsOn(o *object, steered bool, bears func(act) bool) []act {
	lineage := j.world.lineage(o)
	var acts []act
	for _, ref := range lineage {
		for _, a := range j.stretch.peek(ref).acts {
			// What is in a namespace follows its deletion, and nothing else about it.
			if !a.edit || (ref.Kind != "Namespace" || o.Kind == "Namespace" || o.subject.Kind == "Namespace") && bears(a) {
				acts = append(acts, a)
			}
		}
	}
	for _, a := range j.stretch.steering {
		if steered && slices.ContainsFunc(lineage, a.steersObject) {
			acts = append(acts, a)
		}
	}
	acts = slices.DeleteFunc(acts, func(a act) bool { return j.expired(a.time) })
	slices.SortStableFunc(acts, func(a, b act) int { return cmp.Compare(a.at, b.at) })
	return slices.CompactFunc(acts, func(a, b act) bool { return a.at == b.at })
}

// movesOf is like actsOn. Where a stretch may hold both the setting up and the churn, it leaves out
// the creations that brought the object about.
func (j *Judge) movesOf(o *object, steered bool, bears func(act) bool) []act {
	born := j.stretch.peek(o.identity()).departure.born
	return slices.DeleteFunc(j.actsOn(o, steered, bears), func(a act) bool { return j.unscripted() && a.made && a.at < born })
}

// credit is the last act already used to excuse some thing's going and coming back. Acts are used
// up, so that a few of them cannot excuse endless churn.
type credit int64

// spend reports whether unused acts explain one round trip that began at the given moment. That
// takes an act that a controller undoes, or one act for each way.
func (c *credit) spend(acts []act, left int64) bool {
	acts = slices.DeleteFunc(acts, func(a act) bool { return a.at <= int64(*c) })
	for _, back := range acts {
		explained := back.undone && back.at <= left ||
			slices.ContainsFunc(acts, func(out act) bool { return out.at <= left && out.opposes(back) })
		if explained {
			*c = credit(back.at)
			return true
		}
	}
	return false
}

// opposes is false for one step's writes to several objects, which ask for one state and not two.
func (a act) opposes(later act) bool {
	return a.at < later.at && (a.step != later.step || a.ref == later.ref)
}

// stepsMovedField reports whether steps explain that the field left its value and came back.
func (j *Judge) stepsMovedField(o *object, field string, used *credit, left int64) bool {
	field = inManifest(field)
	key := metadataKey(field)
	// Kubernetes derives some labels and annotations from a spec: headless, desired-replicas.
	followsContent := key == "" || strings.Contains(key, "kubernetes.io/") || field == appliedPlacement
	return used.spend(j.movesOf(o, true, func(a act) bool {
		return a.selecting || len(a.fields) == 0 || isDigest(field) || followsContent && a.changesContent() ||
			slices.ContainsFunc(a.fields, func(edited string) bool { return inManifest(edited) == field })
	}), left)
}

// stepsMovedObject reports whether steps explain that the object, or an endpoint in it, went and came back.
func (j *Judge) stepsMovedObject(o *object, used *credit, left int64) bool {
	// A member's own Endpoints and slices follow their Service, and no policy.
	own := j.isMembersOwn(o)
	if service := j.stretch.peek(o.service()).departure; own && service.returned > int64(*used) {
		if service.excused {
			*used = credit(service.returned)
			return true
		}
		if service.returned > left {
			return false
		}
	}
	template := templateOf(cmp.Or(o.subject, o.Ref))
	return used.spend(j.movesOf(o, !own, func(a act) bool {
		if a.selecting {
			return !own
		}
		if a.ref == template {
			// No edit to its own template takes an object from a member, except to its replicas.
			return slices.Contains(a.fields, "/spec/replicas") || len(a.fields) == 0 && a.ref.Group == "apps"
		}
		return a.changesContent()
	}), left)
}

// isMembersOwn is true for Endpoints and slices that a member keeps for itself.
func (j *Judge) isMembersOwn(o *object) bool {
	if !listsEndpoints(o.Ref) || o.slice.provider != "" {
		return false
	}
	return !slices.ContainsFunc(j.world.sources(o), func(source recording.Ref) bool { return isWork(source) })
}
