// Package watch judges running clusters, and only ever reads them.
package watch

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/ledger"
	"github.com/fedrig/fedrig/internal/recorder"
	"github.com/fedrig/fedrig/internal/redact"
	"github.com/fedrig/fedrig/internal/unscripted"
)

// Name is that of a watch's entry in a result.
const Name = "watch"

// maxFindings ends a watch. Findings are what the judge can never forget.
const maxFindings = 10_000

// Options say what to watch.
type Options struct {
	Kubeconfig string
	// Contexts are members, as [MEMBER=]CONTEXT, to watch instead of those that the control plane lists.
	Contexts   []string
	Namespaces []string
	// Kinds are those on which a finding is an error, as in spec.churn.kinds.
	Kinds []string
}

// Watch is a set of clusters that have been listed and are being followed.
type Watch struct {
	// Clusters names them, and Notes says which were left out.
	Clusters, Notes []string

	kinds    []string
	recorder *recorder.Recorder
	// stream is nil until the judging begins.
	stream atomic.Pointer[unscripted.Stream]
}

// Start returns once every kind is being watched. It must be followed by Judge or Abandon.
func Start(ctx context.Context, options Options) (*Watch, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	sources, notes, err := findSources(ctx, options.Kubeconfig, options.Contexts)
	if err != nil {
		return nil, err
	}
	w := &Watch{Notes: notes, kinds: options.Kinds}
	for _, source := range sources {
		w.Clusters = append(w.Clusters, source.Name)
	}
	w.recorder, err = recorder.Start(ctx, recorder.Options{
		Sources: sources, Redactor: redact.New(), Watch: options.watches, Keep: options.keep(), Emit: w.emit,
	})
	if err != nil {
		return nil, err
	}
	for _, kind := range options.Kinds {
		if !w.recorder.Watches(recording.Scope{Kinds: []string{kind}}) {
			w.Abandon()
			return nil, fault.BadInput("--kinds %s: no watched cluster lets this user list such a kind; write Kind or Kind.group, with karmada/ before it for the control plane", kind)
		}
	}
	return w, nil
}

func (w *Watch) emit(entry recording.Entry) {
	if change := entry.Change; change != nil && deletedByHand(change) {
		change.ByStep = true
	}
	if stream := w.stream.Load(); stream != nil {
		stream.Add(entry)
	}
}

// Abandon ends a watch that will not be judged.
func (w *Watch) Abandon() { w.recorder.Close(recording.End{}) }

// Judge judges until ctx ends, and records into dir unless that is empty. Tell is given each
// finding's story when it first appears, and each gap.
func (w *Watch) Judge(ctx context.Context, dir string, tell func(string)) (judge.Verdict, error) {
	var changed atomic.Bool
	gaps := make(chan recording.Gap, 64)
	book, err := ledger.Open(dir, func(entry recording.Entry) {
		if changed.Store(true); entry.Gap != nil {
			select {
			case gaps <- *entry.Gap:
			default: // The terminal is behind, and has others to show.
			}
		}
	})
	if err != nil {
		w.Abandon()
		return judge.Verdict{}, err
	}
	w.stream.Store(unscripted.New(unscripted.DefaultSilence, book.Add))
	w.recorder.Begin(recording.Header{Name: Name, Time: time.Now(), Backend: "existing", Kinds: w.kinds, Notes: w.Notes})

	teller := teller{tell: tell, told: map[findingKey]bool{}}
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for ctx.Err() == nil && len(teller.told) < maxFindings {
		select {
		case <-ctx.Done():
		case gap := <-gaps:
			teller.gap(gap)
		case <-ticker.C:
			if changed.Swap(false) {
				teller.findings(book.Findings())
			}
		}
	}
	w.recorder.Close(recording.End{})
	for len(gaps) > 0 {
		teller.gap(<-gaps)
	}
	verdict := book.Verdict()
	teller.findings(verdict.Findings)
	return withNotes(verdict), book.Close()
}

// withNotes says what limited the watch.
func withNotes(verdict judge.Verdict) judge.Verdict {
	if verdict.ObjectsJudged == 0 {
		verdict.Notes = append(verdict.Notes, "Nothing was judged: no object changed, and there was none of a kind that can fail.")
	}
	if len(verdict.Findings) >= maxFindings {
		verdict.Notes = append(verdict.Notes, fmt.Sprintf("The watch stops at %d findings.", maxFindings))
	}
	return verdict
}

type findingKey struct {
	rule judge.Rule
	ref  recording.Ref
	step string
}

// teller tells each finding once.
type teller struct {
	tell func(string)
	told map[findingKey]bool
}

func (t teller) findings(findings []judge.Finding) {
	for _, finding := range findings {
		if key := (findingKey{finding.Rule, finding.Ref, finding.Step}); !t.told[key] {
			t.told[key] = true
			t.tell(finding.Story())
		}
	}
}

func (t teller) gap(gap recording.Gap) {
	t.tell(fmt.Sprintf("gap: changes to %s in %s may have been lost: %s", gap.Kind, gap.Cluster, gap.Message))
}
