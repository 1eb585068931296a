package auditlog

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/audit"
)

// target names an object as a request does.
type target struct {
	Cluster, Group, Resource, Namespace, Name string
}

// write is one request's effect on one object.
type write struct {
	Target            target
	Time              time.Time
	AuditID           string
	Verb, Subresource string
	Writer            string
	ByStep            bool
	Code              int
	Message           string
	// Outcome is what it did, unless it was refused or turns out to have changed nothing.
	Outcome recording.Verb
	// These are known only where the response was logged.
	UID      string
	Revision int64
	object   []byte
	// detailed is set if the log's level was RequestResponse.
	detailed bool
}

func (w *write) refused() bool { return w.Code >= http.StatusBadRequest }

// isNoise is true for requests that store nothing, and for heartbeats.
func isNoise(event *audit.Event) bool {
	switch ref := event.ObjectRef; {
	case ref.Resource == "events", ref.Resource == "leases", ref.Resource == "bindings":
		return true
	case ref.APIGroup == "authentication.k8s.io", ref.APIGroup == "authorization.k8s.io":
		return true
	}
	switch event.ObjectRef.Subresource {
	case "exec", "attach", "portforward", "proxy", "token", "binding":
		return true
	}
	return false
}

// writesOf returns the writes in an event: none, one, or one for each item of a deleted collection.
func (l *Logs) writesOf(cluster string, event *audit.Event) []write {
	if !event.IsWrite() || isNoise(event) {
		return nil
	}
	ref := event.ObjectRef
	w := write{
		Target: target{cluster, ref.APIGroup, ref.Resource, ref.Namespace, ref.Name},
		// A reaction is always received after its cause was, but may be answered sooner.
		Time: event.Received, AuditID: event.AuditID, Verb: event.Verb, Subresource: ref.Subresource,
		Writer: event.Writer(), ByStep: event.ByStep(), Code: cmp.Or(event.ResponseStatus.Code, http.StatusOK),
		Outcome: recording.Update, detailed: len(event.ResponseObject) > 0,
	}
	if ref.Resource == "namespaces" {
		w.Target.Namespace = ""
	}
	switch {
	case w.refused():
		w.Message = event.ResponseStatus.Message
		return []write{w}
	case strings.HasPrefix(w.Verb, "delete"):
		w.Outcome = recording.Delete
	case w.Subresource == "" && (w.Verb == "create" || w.Code == http.StatusCreated):
		w.Outcome = recording.Create
	}
	responses := []gjson.Result{gjson.ParseBytes(event.ResponseObject)}
	if w.Verb == "deletecollection" {
		l.kinds.learn(w.Target, strings.TrimSuffix(responses[0].Get("kind").Str, "List"))
		responses = responses[0].Get("items").Array()
	}
	var writes []write
	for _, response := range responses {
		// Without a response, a generated name is unknown.
		if answered, keep := l.answered(w, response); keep && answered.Target.Name != "" {
			writes = append(writes, answered)
		}
	}
	return writes
}

// answered completes a write from its response. It reports false for a leader's heartbeat.
func (l *Logs) answered(w write, response gjson.Result) (write, bool) {
	kind, metadata := response.Get("kind").Str, response.Get("metadata")
	if kind == "Status" || kind == "Scale" || kind == "Eviction" || !metadata.Exists() {
		w.UID = response.Get("details.uid").Str
		return w, true
	}
	l.kinds.learn(w.Target, kind)
	w.Target.Name, w.UID = cmp.Or(metadata.Get("name").Str, w.Target.Name), metadata.Get("uid").Str
	w.Revision, _ = strconv.ParseInt(metadata.Get("resourceVersion").Str, 10, 64)
	// A Secret is recognised by its kind, which the items of a list lack.
	if w.Target.Resource != "secrets" || kind == "Secret" {
		w.object = l.redactor.Object([]byte(response.Raw))
	}
	// Once an object is being deleted, it goes with whichever write leaves nothing to hold it.
	if metadata.Get("deletionTimestamp").Type == gjson.String && w.Outcome != recording.Create {
		held := metadata.Get("finalizers.#").Int() > 0 || metadata.Get("deletionGracePeriodSeconds").Int() > 0 ||
			w.Target.Resource == "namespaces" && response.Get("spec.finalizers.#").Int() > 0
		if w.Outcome = recording.Delete; held {
			w.Outcome = recording.Update
		}
	}
	return w, !metadata.Get(`annotations.control-plane\.alpha\.kubernetes\.io/leader`).Exists()
}
