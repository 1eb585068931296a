package auditlog

import (
	"cmp"
	"strconv"

	"github.com/fedrig/fedrig/harness/recording"
)

// maxDeleted is how many deletions are remembered, to know the requests that came too late for them.
const maxDeleted = 20_000

// replay turns writes, in order, into changes and attempts.
type replay struct {
	logs    *Logs
	emit    func(recording.Entry)
	seq     int64
	objects map[target]known
	deleted []target
}

type known struct {
	uid      string
	revision int64
	gone     bool
}

func newReplay(logs *Logs, emit func(recording.Entry)) *replay {
	return &replay{logs: logs, emit: emit, objects: map[target]known{}}
}

func (r *replay) play(w write) {
	t := w.Target
	ref := recording.Ref{Cluster: t.Cluster, Group: t.Group, Kind: r.logs.kinds.of(t), Namespace: t.Namespace, Name: t.Name}
	before := r.objects[t]
	if w.refused() || changesNothing(w, before) {
		r.emit(recording.Entry{Attempt: &recording.Attempt{
			Ref: ref, Time: w.Time, Verb: w.Verb, Subresource: w.Subresource, Writer: w.Writer, ByStep: w.ByStep,
			Code: w.Code, Message: r.logs.redactor.Text(w.Message),
		}})
		return
	}
	if w.Outcome != recording.Create {
		w.UID = cmp.Or(w.UID, before.uid)
	}
	r.seq++
	change := &recording.Change{Ref: ref, Seq: r.seq, Time: w.Time, Verb: w.Outcome, UID: w.UID, Writer: w.Writer, ByStep: w.ByStep, Object: w.object}
	if w.Revision != 0 {
		change.ResourceVersion = strconv.FormatInt(w.Revision, 10)
	}
	r.emit(recording.Entry{Change: change})
	r.objects[t] = known{uid: w.UID, revision: w.Revision, gone: w.Outcome == recording.Delete}
	if w.Outcome == recording.Delete {
		r.bury(t)
		r.deleteEndpoints(w)
	}
}

func changesNothing(w write, before known) bool {
	sameObject := w.UID == "" || before.uid == "" || w.UID == before.uid
	switch {
	case w.Outcome == recording.Create || !sameObject:
		return false
	case before.gone:
		return true // it was under way when the object went, or only saw it out
	}
	return w.Outcome == recording.Update && w.Revision != 0 && w.Revision == before.revision
}

// deleteEndpoints supplies what the API server does, and does not log, when a Service is deleted.
func (r *replay) deleteEndpoints(service write) {
	if service.Target.Group != "" || service.Target.Resource != "services" || service.Target.Cluster == recording.ControlPlane {
		return
	}
	w := write{Target: service.Target, Time: service.Time, Verb: "delete", Writer: service.Writer, Code: service.Code, Outcome: recording.Delete}
	w.Target.Resource = "endpoints"
	if !r.objects[w.Target].gone {
		r.play(w)
	}
}

func (r *replay) bury(t target) {
	if r.deleted = append(r.deleted, t); len(r.deleted) > maxDeleted {
		if oldest := r.deleted[0]; r.objects[oldest].gone {
			delete(r.objects, oldest)
		}
		r.deleted = r.deleted[1:]
	}
}
