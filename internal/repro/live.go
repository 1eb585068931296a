package repro

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/fedrig/fedrig/harness"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

// StepFailure is the error of a step that ran and failed. The federation is still usable.
type StepFailure struct{ Message string }

func (f *StepFailure) Error() string { return f.Message }

// Live gives a Hunt real federations, one at a time.
type Live struct {
	Options harness.Options
	// Dir receives a folder for each federation.
	Dir string
	// Started is told of each federation, and returns what is to see its entries and its end.
	Started func(label string) (observe func(recording.Entry), finished func())

	count int
}

func (l *Live) next(label string) (options harness.Options, finished func()) {
	l.count++
	options = l.Options
	options.Dir = filepath.Join(l.Dir, fmt.Sprint(l.count))
	options.Observe, finished = l.Started(label)
	return options, finished
}

// Run is a Hunt's Run.
func (l *Live) Run(ctx context.Context, scenario *scenarios.Scenario) Run {
	options, finished := l.next("confirming")
	defer finished()
	return Run{Verdict: harness.Run(ctx, scenario, options), Dir: options.Dir}
}

// Start is a Hunt's Start.
func (l *Live) Start(ctx context.Context, federation scenarios.Federation) (Session, error) {
	options, finished := l.next("hunting")
	options.Federation = federation
	session, err := harness.Start(ctx, options)
	if err != nil {
		finished()
		return nil, err
	}
	return &liveSession{Session: session, dir: options.Dir, finished: finished}, nil
}

type liveSession struct {
	*harness.Session
	dir      string
	finished func()
}

func (s *liveSession) Do(ctx context.Context, steps ...scenarios.Step) error {
	err := s.Session.Do(ctx, steps...)
	if err == nil || fault.IsBadInput(err) || ctx.Err() != nil || s.Err() != nil {
		return err
	}
	return &StepFailure{Message: err.Error()}
}

func (s *liveSession) Close() (Run, error) {
	defer s.finished()
	err := s.Session.Close()
	verdict := s.Verdict()
	if verdict.Name = Name; verdict.Findings == nil {
		verdict.Findings = []judge.Finding{}
	}
	return Run{Verdict: verdict, Dir: s.dir}, err
}
