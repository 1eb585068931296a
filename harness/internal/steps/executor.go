// Package steps carries out a scenario's steps on a federation, and marks them in its recording.
package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/internal/interpreter"
	"github.com/fedrig/fedrig/harness/internal/settle"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/recorder"
	"github.com/fedrig/fedrig/internal/redact"
	"github.com/fedrig/fedrig/scenarios"
)

// Failure is the error of a step that failed, as opposed to one that could not be run.
type Failure struct {
	Step    string
	Message string
}

func (f *Failure) Error() string { return f.Step + ": " + f.Message }

// Executor runs steps, one at a time.
type Executor struct {
	Federation *fakeclusters.Federation
	Redactor   *redact.Redactor
	Namespace  string
	// Dir is where scripts run.
	Dir string
	// Kinds is quiet's default scope.
	Kinds []string
	// Findings returns what the judge has found so far.
	Findings func() []judge.Finding

	recorder    *recorder.Recorder
	rest        *settle.Detector
	interpreter *interpreter.Server

	clients map[string]*client
	stopped map[string]bool
	journal []undo
	written []*templateWrite
	saved   map[string][]scenarios.Object

	// giveUpTurn is set while this scenario alone may write outside its namespace.
	giveUpTurn func(context.Context) error

	lastID, topSteps int
	// inQuiet is set while a quiet runs, whose steps share its stretch.
	inQuiet bool
	// joinNext is set after a step with settle: false.
	joinNext bool
}

// place is where in the scenario a step stands.
type place struct {
	number    string
	parent    int
	iteration int
}

// Record has the executor mark its steps in r, and judge rest by it.
func (e *Executor) Record(r *recorder.Recorder) {
	e.recorder = r
	e.rest = &settle.Detector{Recorder: r, Queues: e.Federation}
}

// Run carries out steps until one fails, with a *Failure, or cannot be run.
func (e *Executor) Run(ctx context.Context, steps []scenarios.Step) error {
	for _, step := range steps {
		e.topSteps++
		if err := e.runStep(ctx, step, place{number: fmt.Sprint(e.topSteps)}); err != nil {
			return err
		}
	}
	return nil
}

func (e *Executor) runBlock(ctx context.Context, steps []scenarios.Step, at place) error {
	for i, step := range steps {
		inner := at
		inner.number = fmt.Sprint(at.number, ".", i+1)
		if err := e.runStep(ctx, step, inner); err != nil {
			return err
		}
	}
	return nil
}

func (e *Executor) runStep(ctx context.Context, step scenarios.Step, at place) error {
	step = step.Expand(e.Namespace, at.iteration)
	verb, known := verbs[step.Verb()]
	if !known {
		return fault.BadInput("step %s has no verb", at.number)
	}
	e.lastID++
	mark := recording.Step{
		ID: e.lastID, Parent: at.parent, Verb: step.Verb(), Time: time.Now(),
		Name:   cmp.Or(step.Name, fmt.Sprintf("step %s (%s)", at.number, step.Verb())),
		Target: cmp.Or(step.Join, step.Unjoin, step.Disconnect, step.Reconnect, step.Stop, step.Start, step.Restart),
	}
	e.recorder.Mark(recording.Entry{Step: &mark})
	if verb.changes && !e.inQuiet && !e.joinNext {
		e.openStretch(recording.Stretch{Step: mark.ID})
	}

	at.parent = mark.ID
	err := e.perform(ctx, verb, running{Step: step, at: at, name: mark.Name})
	if verb.changes {
		e.joinNext = step.Settle == scenarios.SettleNever
		if err == nil && !e.joinNext {
			err = e.Settle(ctx, step.Timeout.Duration)
		}
	}
	if err == nil && e.interpreter != nil && e.interpreter.Err() != nil {
		err = fault.BadInput("spec.interpreters: %w", e.interpreter.Err())
	}

	end := recording.StepEnd{ID: mark.ID}
	switch {
	case err == nil, errors.As(err, new(*Failure)), errors.As(err, new(located)):
	case fault.IsBadInput(err):
		err = located{fmt.Errorf("%s: %w", cmp.Or(step.Position, mark.Name), err)}
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case e.Federation.Err() != nil:
		err = e.Federation.Err()
	default:
		end.Failure = e.Redactor.Text(err.Error())
		err = &Failure{Step: mark.Name, Message: end.Failure}
	}
	end.Time = time.Now()
	e.recorder.Mark(recording.Entry{StepEnd: &end})
	return err
}

// located is bad input that already names its step.
type located struct{ error }

func (l located) Unwrap() error { return l.error }

// running is a step while it runs. Its place is that of the steps inside it.
type running struct {
	scenarios.Step
	at   place
	name string
}

func (e *Executor) perform(ctx context.Context, verb verb, step running) error {
	if verb.timesItself || verb.block && step.Timeout.Duration == 0 {
		return verb.run(e, ctx, step)
	}
	limited, cancel := e.limit(ctx, step.Timeout.Duration)
	defer cancel()
	return verb.run(e, limited, step)
}

// timeout returns a step's own, or the default, which grows with the federation.
func (e *Executor) timeout(own time.Duration) time.Duration {
	return cmp.Or(own, time.Minute+time.Duration(max(0, len(e.Federation.Members())-5))*4*time.Second)
}

func (e *Executor) limit(ctx context.Context, own time.Duration) (context.Context, context.CancelFunc) {
	timeout := e.timeout(own)
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("not done within %s", timeout))
}

// Settle waits for rest. If it never comes, that is recorded for the judge, and is no error here.
func (e *Executor) Settle(ctx context.Context, timeout time.Duration) error {
	since := time.Now()
	rested, err := e.rest.Wait(ctx, e.timeout(timeout))
	if err == nil && !rested {
		e.recorder.Mark(recording.Entry{Unrest: &recording.Unrest{Since: since, Time: time.Now()}})
	}
	return err
}

func (e *Executor) openStretch(stretch recording.Stretch) {
	stretch.Time = time.Now()
	e.recorder.Mark(recording.Entry{Stretch: &stretch})
}

// Finish waits for the rest that a last step with settle: false went without.
func (e *Executor) Finish(ctx context.Context) error {
	if !e.joinNext {
		return nil
	}
	return e.Settle(ctx, 0)
}
