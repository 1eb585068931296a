package judge

import (
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/recording"
)

// world holds the live objects, those deleted of late, and how they derive from each other.
type world struct {
	objects map[recording.Ref]*object
	// carriers gives the Work for a member's object, and the binding for a template.
	carriers map[recording.Ref]recording.Ref
	// alike counts the live slices of each identity.
	alike    map[recording.Ref]int
	serving  map[recording.Ref]serving
	policies map[recording.Ref]*object
}

// serving counts, for a Service in a member, its live slices and the ready endpoints of each source.
type serving struct{ slices, readyInSlices, readyInEndpoints int }

func newWorld() *world {
	return &world{
		objects:  map[recording.Ref]*object{},
		carriers: map[recording.Ref]recording.Ref{},
		alike:    map[recording.Ref]int{},
		serving:  map[recording.Ref]serving{},
		policies: map[recording.Ref]*object{},
	}
}

// apply takes in a change, and returns its object with a copy from before.
func (w *world) apply(c *recording.Change) (o *object, before object) {
	o = w.get(c.Ref)
	w.objects[c.Ref] = o
	before = *o
	w.index(o, -1)
	if c.Verb == recording.Create {
		o.terminating = false
	}
	o.uid, o.raw, o.live = c.UID, c.Object, c.Verb != recording.Delete
	o.read()
	if !o.live {
		o.raw, o.ready, o.slice.ready, o.slice.listed = nil, false, nil, 0
	}
	w.index(o, +1)
	if o.subject.Name != "" {
		w.carriers[o.subject] = o.Ref
	}
	if isPolicy(o.Ref) {
		w.policies[o.Ref] = o
	}
	return o, before
}

// get returns the object, or a blank one of that name.
func (w *world) get(ref recording.Ref) *object {
	if o := w.objects[ref]; o != nil {
		return o
	}
	o := &object{Ref: ref}
	if listsEndpoints(ref) && !isSlice(ref) {
		o.slice.service = ref.Name
	}
	return o
}

func (w *world) index(o *object, sign int) {
	if !o.live || !listsEndpoints(o.Ref) || o.slice.service == "" {
		return
	}
	counts := w.serving[o.service()]
	if isSlice(o.Ref) {
		counts.slices += sign
		counts.readyInSlices += sign * len(o.slice.ready)
		store(w.alike, o.identity(), w.alike[o.identity()]+sign)
	} else {
		counts.readyInEndpoints += sign * len(o.slice.ready)
	}
	store(w.serving, o.service(), counts)
}

// store keeps no zero values, so that a map does not grow with what is gone.
func store[V comparable](in map[recording.Ref]V, ref recording.Ref, value V) {
	var zero V
	if in[ref] = value; value == zero {
		delete(in, ref)
	}
}

// forget drops the object unless it has been made again, and lists the names that are now unused.
func (w *world) forget(ref recording.Ref) []recording.Ref {
	o := w.objects[ref]
	if o == nil || o.live {
		return nil
	}
	delete(w.objects, ref)
	delete(w.policies, ref)
	if w.carriers[o.subject] == ref {
		delete(w.carriers, o.subject)
	}
	if w.alike[o.identity()] > 0 {
		return []recording.Ref{ref}
	}
	return []recording.Ref{ref, o.identity()}
}

// sources lists what the object directly derives from, nearest first.
func (w *world) sources(o *object) []recording.Ref {
	switch {
	case isWork(o.Ref) && o.collected:
		return []recording.Ref{o.subject}
	case isWork(o.Ref) && o.slice.provider != "":
		collected := o.Ref
		collected.Namespace = executionSpace + o.slice.provider
		return []recording.Ref{collected}
	case isWork(o.Ref):
		if binding, found := w.carriers[templateOf(o.subject)]; found {
			return []recording.Ref{binding}
		}
		return []recording.Ref{templateOf(o.subject)}
	case isBinding(o.Ref):
		return append([]recording.Ref{o.subject}, o.owners...)
	}
	var sources []recording.Ref
	if work, found := w.carriers[o.Ref]; found && isWork(work) && !w.get(work).collected {
		sources = append(sources, work)
	}
	if o.slice.service != "" && o.slice.provider == "" {
		sources = append(sources, o.service())
	}
	return append(sources, o.owners...)
}

// lineage lists the object and all that it derives from, however remotely. It goes by names too,
// since the Work or binding in between may be gone or may not have been recorded.
func (w *world) lineage(start *object) []recording.Ref {
	refs := []recording.Ref{start.Ref}
	add := func(more ...recording.Ref) {
		for _, ref := range more {
			if ref.Name != "" && !slices.Contains(refs, ref) {
				refs = append(refs, ref)
			}
		}
	}
	for i := 0; i < len(refs); i++ {
		o := w.get(refs[i])
		add(w.sources(o)...)
		add(o.identity(), templateOf(o.Ref), coreRef(o.Cluster, "Namespace", "", o.Namespace))
		if isSlice(o.Ref) {
			add(anyNode(o.Cluster))
		}
		if o.slice.provider != "" {
			provided := o.service()
			provided.Cluster = o.slice.provider
			add(o.origin(), provided, o.service())
		}
		if exported, found := strings.CutPrefix(o.Name, "derived-"); found && o.Kind == "Service" {
			add(coreRef(recording.ControlPlane, "Service", o.Namespace, exported))
		}
	}
	return refs
}
