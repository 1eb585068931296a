package recorder

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

const (
	// reorderWindow is how long a change is held for slower watches, when nothing asks for it sooner.
	reorderWindow = time.Second
	// auditPatience is how long a change waits for its audit entry, which mostly comes within 0.4 s.
	auditPatience = 2 * time.Second
	// watchPatience is how long a logged write waits for its watch event before it counts as lost.
	watchPatience = 20 * time.Second

	unknownWriter = "unknown"
)

// flush emits what had happened by cutoff, and reports whether that was all of it. The lock must be held.
func (r *Recorder) flush(cutoff time.Time) bool {
	r.readAuditLogs()
	if !r.watchesReached(cutoff) {
		return false
	}
	r.order()
	due := 0
	for i, o := range r.pending {
		if !o.arrived.After(cutoff) {
			due = i + 1
		}
	}
	emitted := 0
	for emitted < due && r.emitChange(r.pending[emitted]) {
		emitted++
	}
	r.pending = slices.Delete(r.pending, 0, emitted)
	if emitted < due {
		return false
	}
	r.emitAttempts(cutoff)
	return true
}

func (r *Recorder) readAuditLogs() {
	for _, c := range r.clusters {
		for i, log := range c.logs {
			events, err := log.read()
			if err != nil {
				r.gap(&feed{cluster: c}, "the audit log cannot be read: %v", err)
				c.logs = slices.Delete(c.logs, i, i+1)
				log.close()
				break
			}
			for _, event := range events {
				for _, w := range writesOf(c.Name, event) {
					r.writes[w.key] = append(r.writes[w.key], w)
				}
			}
		}
	}
}

func (r *Recorder) feedOf(key objectKey) *feed { return r.cluster(key.cluster).feeds[key.resource] }

// watchesReached reports whether every write that was done by cutoff has come through its watch.
func (r *Recorder) watchesReached(cutoff time.Time) bool {
	reached := true
	for key, writes := range r.writes {
		f := r.feedOf(key)
		if f == nil || f.broken != nil {
			continue
		}
		for _, w := range slices.Clone(writes) {
			current := f.objects[key]
			switch waited := time.Since(w.read); {
			case w.refused():
			case w.revision > f.blindFrom && w.revision <= f.blindTo:
				r.recover(f, w)
			case w.done.After(cutoff):
			case w.revision > f.position && waited > watchPatience:
				r.gap(f, "the watch never delivered resourceVersion %d of %s", w.revision, key.name)
				r.drop(w)
			case w.revision > f.position:
				reached = false
			case w.verb == "delete" && current != nil && current.uid == w.uid && !current.terminating && waited < auditPatience:
				reached = false
			}
		}
	}
	return reached
}

// recover supplies, from its audit entry, a state that a relist skipped.
func (r *Recorder) recover(f *feed, w *write) {
	if current := f.objects[w.key]; w.mayRemove || current != nil && current.revision == w.revision {
		return
	}
	var later *observed
	for _, o := range r.pending {
		if o.key == w.key && o.uid == w.uid {
			if o.revision == w.revision {
				return
			}
			if o.revision > w.revision && (later == nil || o.revision < later.revision) {
				later = o
			}
		}
	}
	s, err := f.read(w.object)
	if later == nil || err != nil {
		r.gap(f, "resourceVersion %d of %s was skipped while the watch was down", w.revision, w.key.name)
		r.drop(w)
		return
	}
	skipped := &observed{state: s, feed: f, verb: recording.Update, arrived: later.arrived}
	if later.verb == recording.Create {
		skipped.verb, later.verb = recording.Create, recording.Update
	}
	r.pending = append(r.pending, skipped)
}

// order sorts the pending changes. Clusters with an etcd each are interleaved as they arrived.
func (r *Recorder) order() {
	byRevision := func(a, b *observed) int { return cmp.Compare(a.revision, b.revision) }
	if r.options.OneEtcd {
		slices.SortStableFunc(r.pending, byRevision)
		return
	}
	slices.SortStableFunc(r.pending, func(a, b *observed) int { return a.arrived.Compare(b.arrived) })
	queues := map[string][]*observed{}
	for _, o := range r.pending {
		queues[o.key.cluster] = append(queues[o.key.cluster], o)
	}
	for _, queue := range queues {
		slices.SortStableFunc(queue, byRevision)
	}
	for i, o := range r.pending {
		queue := queues[o.key.cluster]
		r.pending[i], queues[o.key.cluster] = queue[0], queue[1:]
	}
}

// emitChange reports false if the change has to wait for its writer.
func (r *Recorder) emitChange(o *observed) bool {
	change := o.change()
	if o.verb != recording.Existing {
		w := r.takeWriter(o)
		switch {
		case w != nil:
			change.Writer, change.ByStep = w.writer, w.byStep
			if w.done.Before(change.Time) {
				change.Time = w.done
			}
		case o.feed.cluster.audited() && time.Since(o.arrived) < auditPatience && o.arrived.After(r.began):
			return false
		default:
			change.Writer, change.ByStep = cmp.Or(o.manager, unknownWriter), isPerson(o.manager)
		}
	}
	// Clocks misorder adjacent writes; the revisions do not.
	if change.Time.Before(r.lastTime) {
		change.Time = r.lastTime
	}
	r.lastSeq++
	change.Seq, r.lastTime = r.lastSeq, change.Time
	r.options.Emit(recording.Entry{Change: change})
	return true
}

// emitAttempts emits the writes that made no change.
func (r *Recorder) emitAttempts(cutoff time.Time) {
	claimable := map[objectKey]bool{}
	for _, o := range r.pending {
		claimable[o.key] = true
	}
	var attempts []*write
	for key, writes := range r.writes {
		f := r.feedOf(key)
		for _, w := range writes {
			stale := time.Since(w.read) > auditPatience
			switch {
			case w.done.After(cutoff):
			case f == nil && time.Since(w.read) < watchPatience: // Its kind may be about to be discovered.
			case f == nil || w.refused():
				attempts = append(attempts, w)
			case claimable[key] || f.broken != nil:
			case stale || w.revision > 0 && !w.mayRemove:
				attempts = append(attempts, w)
			}
		}
	}
	slices.SortFunc(attempts, func(a, b *write) int { return a.done.Compare(b.done) })
	for _, w := range attempts {
		r.drop(w)
		f := r.feedOf(w.key)
		if f == nil || w.received.Before(r.began) || w.key.name == "" && !w.refused() {
			continue
		}
		r.options.Emit(recording.Entry{Attempt: &recording.Attempt{
			Ref: f.ref(w.key), Time: w.done, Verb: w.verb, Subresource: w.subresource,
			Writer: w.writer, ByStep: w.byStep, Code: w.code, Message: r.options.Redactor.Text(w.message),
		}})
	}
	maps.DeleteFunc(r.serviceDeletes, func(_ objectKey, w *write) bool { return time.Since(w.read) > watchPatience })
}
