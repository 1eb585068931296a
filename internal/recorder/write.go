package recorder

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/audit"
)

// write is a request to change one object.
type write struct {
	key               objectKey
	verb, subresource string
	writer            string
	byStep            bool
	code              int
	message           string
	received, done    time.Time
	// read is when the recorder learnt of it.
	read time.Time

	// These come from the response, where it was logged and is the object.
	uid      string
	revision int64
	object   json.RawMessage
	// mayRemove is set for a delete, and for an update of an object that is being deleted.
	mayRemove  bool
	finalizers int
}

func (w *write) refused() bool { return w.code >= http.StatusBadRequest }

// writesOf returns the writes in an audit event: one, or one for each item of a deleted collection.
func writesOf(cluster string, event *audit.Event) []*write {
	target := event.ObjectRef
	w := write{
		key:  objectKey{cluster, schema.GroupResource{Group: target.APIGroup, Resource: target.Resource}, target.Namespace, target.Name},
		verb: event.Verb, subresource: target.Subresource, writer: event.Writer(), byStep: event.ByStep(),
		code: event.ResponseStatus.Code, message: event.ResponseStatus.Message,
		received: event.Received, done: event.Completed, read: time.Now(),
	}
	if target.Resource == "namespaces" {
		w.key.namespace = ""
	}
	if event.Verb != "deletecollection" {
		return []*write{w.answeredWith(event.ResponseObject)}
	}
	w.verb = "delete"
	var list struct{ Items []json.RawMessage }
	if json.Unmarshal(event.ResponseObject, &list) != nil {
		// No body was logged; the empty name stands for any object of the collection.
		return []*write{w.answeredWith(nil)}
	}
	var writes []*write
	for _, item := range list.Items {
		writes = append(writes, w.answeredWith(item))
	}
	return writes
}

func (w write) answeredWith(response json.RawMessage) *write {
	w.mayRemove = w.verb == "delete" || w.subresource == "eviction" || w.subresource == "finalize"
	var head struct {
		objectHead
		Details struct{ UID string } `json:"details"`
	}
	if w.refused() || json.Unmarshal(response, &head) != nil {
		return &w
	}
	if head.Kind == "Status" {
		w.uid = head.Details.UID
		return &w
	}
	metadata := head.Metadata
	w.key.name, w.uid, w.revision = cmp.Or(metadata.Name, w.key.name), metadata.UID, revision(metadata.ResourceVersion)
	w.finalizers = len(metadata.Finalizers)
	w.mayRemove = w.mayRemove || metadata.DeletionTimestamp != "" && w.subresource == ""
	if w.subresource == "" || w.subresource == "status" {
		w.object = response
	}
	return &w
}

// Claim tells the recorder of a step's write to a cluster that has no audit log. The response is
// the object, or nil after a delete.
func (r *Recorder) Claim(cluster string, resource schema.GroupResource, namespace, name string, response json.RawMessage) {
	now := time.Now()
	w := write{key: objectKey{cluster, resource, namespace, name}, verb: "update", writer: "fedrig", byStep: true, code: http.StatusOK, received: now, done: now, read: now}
	if response == nil {
		w.verb = "delete"
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.cluster(cluster); !c.audited() {
		claimed := w.answeredWith(response)
		r.writes[claimed.key] = append(r.writes[claimed.key], claimed)
	}
}

func (r *Recorder) cluster(name string) *cluster {
	return r.clusters[slices.IndexFunc(r.clusters, func(c *cluster) bool { return c.Name == name })]
}

// takeWriter finds the write that made a change, and takes it off the list.
func (r *Recorder) takeWriter(o *observed) *write {
	if w := writerAmong(r.writes[o.key], o); w != nil {
		r.drop(w)
		if o.verb == recording.Delete && o.feed.kind == "Service" {
			r.serviceDeletes[o.key] = w
		}
		return w
	}
	if o.verb != recording.Delete && !o.terminating {
		return nil
	}
	// One delete can make two changes: it ends a pod's grace period, and then removes the pod.
	for _, w := range r.writes[o.key] {
		if w.verb == "delete" && w.uid == o.uid && (w.revision == 0 || w.revision > o.revision) {
			return w
		}
	}
	if collection := r.writes[o.feed.key(o.key.namespace, "")]; len(collection) > 0 {
		if w := collection[len(collection)-1]; w.mayRemove && !w.refused() {
			return w
		}
	}
	// The API server deletes a Service's Endpoints itself, and logs nothing.
	service := objectKey{o.key.cluster, schema.GroupResource{Resource: "services"}, o.key.namespace, o.key.name}
	if w := r.serviceDeletes[service]; w != nil && o.feed.kind == "Endpoints" {
		return &write{writer: w.writer, done: w.done}
	}
	return nil
}

// writerAmong picks from the writes to one object, which stand in the order in which they were logged.
func writerAmong(writes []*write, o *observed) *write {
	var exact, loose *write
	for _, w := range writes {
		if w.refused() || w.uid != "" && w.uid != o.uid {
			continue
		}
		switch {
		case o.verb == recording.Delete:
			// Of several, the first that left no finalizer removed it.
			if w.mayRemove && (exact == nil || exact.finalizers > w.finalizers) {
				exact = w
			}
			if w.revision == 0 && w.verb != "create" && loose == nil {
				loose = w
			}
		case w.revision == o.revision:
			// A write that changed nothing repeats the resourceVersion of the one that did.
			if exact == nil || w.received.Before(exact.received) {
				exact = w
			}
		case w.revision == 0 && (o.verb == recording.Create) == (w.code == http.StatusCreated && w.subresource == ""):
			if (o.terminating || !w.mayRemove) && (loose == nil || w.done.Sub(o.arrived).Abs() < loose.done.Sub(o.arrived).Abs()) {
				loose = w
			}
		}
	}
	return cmp.Or(exact, loose)
}

func (r *Recorder) drop(w *write) {
	if r.writes[w.key] = slices.DeleteFunc(r.writes[w.key], func(other *write) bool { return other == w }); len(r.writes[w.key]) == 0 {
		delete(r.writes, w.key)
	}
}

// isPerson reports whether a field manager is one that stands for a step.
func isPerson(manager string) bool {
	return manager == "fedrig" || strings.HasPrefix(manager, "kubectl") || strings.HasPrefix(manager, "karmadactl")
}
