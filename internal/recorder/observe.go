package recorder

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fedrig/fedrig/harness/recording"
)

type objectKey struct {
	cluster         string
	resource        schema.GroupResource
	namespace, name string
}

// objectHead is the part of an object, or of a Status, that the recorder reads.
type objectHead struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Namespace         string   `json:"namespace"`
		Name              string   `json:"name"`
		UID               string   `json:"uid"`
		ResourceVersion   string   `json:"resourceVersion"`
		DeletionTimestamp string   `json:"deletionTimestamp"`
		Finalizers        []string `json:"finalizers"`
	} `json:"metadata"`
}

// state is an object as it was last seen.
type state struct {
	key         objectKey
	uid         string
	revision    int64
	terminating bool
	object      json.RawMessage
	managers    []manager
	kept        bool
	// withheld is set while a bulky object has not been written to the recording.
	withheld bool
}

// observed is a change that has yet to be emitted.
type observed struct {
	*state
	feed    *feed
	verb    recording.Verb
	arrived time.Time
	// manager is the writer by managedFields, for want of a better source.
	manager string
}

// bulkyGroups hold hundreds of objects that come with every cluster and seldom change. Their
// first state is recorded only if they do.
var bulkyGroups = []string{
	"rbac.authorization.k8s.io", "flowcontrol.apiserver.k8s.io", "apiregistration.k8s.io",
	"apiextensions.k8s.io", "admissionregistration.k8s.io",
}

// observe takes in what a feed saw. The lock must be held.
func (r *Recorder) observe(f *feed, verb recording.Verb, s *state) {
	now, old := time.Now(), f.objects[s.key]
	if verb == recording.Delete {
		delete(f.objects, s.key)
	} else {
		f.objects[s.key] = s
	}
	if verb == recording.Existing && slices.Contains(bulkyGroups, f.resource.Group) {
		s.withheld = true
		return
	}
	if old != nil && old.withheld {
		r.pending = append(r.pending, &observed{state: old, feed: f, verb: recording.Existing, arrived: now})
	}
	o := &observed{state: s, feed: f, verb: verb, arrived: now}
	r.pending = append(r.pending, o)
	if verb == recording.Existing {
		return
	}
	if verb != recording.Delete {
		o.manager = lastManager(old, s)
	}
	r.activity.note(o, old)
	if f.kind == crdKind && verb != recording.Delete && r.options.Watch == nil {
		r.running.Go(func() { f.cluster.discoverKind(s.key.name) })
	}
}

func (o *observed) change() *recording.Change {
	return &recording.Change{
		Ref: o.feed.ref(o.key), Time: o.arrived, Verb: o.verb, UID: o.uid,
		ResourceVersion: strconv.FormatInt(o.revision, 10), Object: o.object,
	}
}
