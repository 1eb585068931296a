// Package harness runs scenarios, or a Go test's own code, against a real Karmada federation, and
// judges every change that follows.
//
// [Run] takes a scenario from start to verdict. [Start] hands a test the running federation
// instead; package matchers has the Gomega matchers for it.
package harness

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/internal/steps"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/ledger"
	"github.com/fedrig/fedrig/internal/recorder"
	"github.com/fedrig/fedrig/internal/redact"
	"github.com/fedrig/fedrig/internal/yamlfile"
	"github.com/fedrig/fedrig/scenarios"
)

// Options choose the federation and what is kept of it. The zero value is useful.
type Options struct {
	fakeclusters.Options
	// Churn says on which kinds a finding is an error. Under Run, it and Federation are the scenario's.
	Churn scenarios.Churn
	// Dir, if set, receives the recording and the components' logs.
	Dir string
	// Trust lets Run carry out a scenario that runs scripts or reaches beyond its folder or loopback.
	Trust bool
	// Observe, if set, sees each entry of the recording as it is made. It must not block.
	Observe func(recording.Entry)
	// Keep, if set, is called by Run with the federation of a scenario that failed, known or not, which
	// stays up until it returns.
	Keep func(*fakeclusters.Federation, judge.Verdict)
}

// Session is a running federation whose changes are being recorded and judged.
type Session struct {
	*fakeclusters.Federation

	dir      string
	redactor *redact.Redactor
	ledger   *ledger.Ledger
	recorder *recorder.Recorder
	executor *steps.Executor
	ending   sync.Once
	closing  func() error
}

// Start returns a session on a federation that is ready. It must be closed; ctx
// bounds only the start. On first use the programs are built, which takes many minutes.
func Start(ctx context.Context, options Options) (*Session, error) {
	scenario := &scenarios.Scenario{Metadata: scenarios.Metadata{Name: "session"}}
	scenario.Spec.Federation, scenario.Spec.Churn = options.Federation, options.Churn
	return start(ctx, scenario, options)
}

func start(ctx context.Context, scenario *scenarios.Scenario, options Options) (*Session, error) {
	options.Federation = scenario.Spec.Federation
	federation, err := fakeclusters.Start(ctx, options.Options)
	if err != nil {
		return nil, err
	}
	s := &Session{Federation: federation, dir: options.Dir, redactor: redact.New()}
	s.closing = sync.OnceValue(s.close)
	s.executor = &steps.Executor{Federation: federation, Redactor: s.redactor, Namespace: "fedrig-test", Dir: filepath.Dir(scenario.Path)}
	if federation.Release().Backend == fakeclusters.Existing {
		s.executor.Namespace = "fedrig-" + rand.String(8)
	}
	ctx, cancel := federation.Guard(ctx)
	defer cancel()
	if err := s.begin(ctx, scenario, options); err != nil {
		return nil, errors.Join(cmp.Or(federation.Err(), err), s.Close())
	}
	return s, nil
}

func (s *Session) begin(ctx context.Context, scenario *scenarios.Scenario, options Options) (err error) {
	if err := s.executor.Prepare(ctx, scenario.Spec.Interpreters); err != nil {
		return err
	}
	if err := s.executor.AwaitTurn(ctx, scenario.Spec.Steps); err != nil {
		return err
	}
	if s.ledger, err = ledger.Open(options.Dir, options.Observe); err != nil {
		return err
	}
	sources, err := s.recorderOptions(scenario)
	if err != nil {
		return err
	}
	if s.recorder, err = recorder.Start(ctx, sources); err != nil {
		return err
	}
	header := headerOf(scenario, s.Release(), s.Namespace())
	s.executor.Record(s.recorder)
	s.executor.Findings, s.executor.Kinds = s.ledger.Findings, header.Kinds
	header.Time, header.Flags = s.Started(), s.Flags()
	header.BootSeconds = time.Since(s.Started()).Seconds()
	s.recorder.Begin(header)
	return nil
}

// Namespace returns the session's own namespace, which is ready in every joined member.
func (s *Session) Namespace() string { return s.executor.Namespace }

// Do carries out steps as a scenario would: each that changes something is followed by rest, and
// what it led to is judged alone.
func (s *Session) Do(ctx context.Context, steps ...scenarios.Step) error {
	ctx, cancel := s.Guard(ctx)
	defer cancel()
	return s.executor.Run(ctx, steps)
}

// Apply applies the objects of a YAML manifest to a cluster, as one step.
func (s *Session) Apply(ctx context.Context, cluster, manifest string) error {
	documents, err := yamlfile.Parse("manifest", []byte(manifest))
	if err != nil {
		return err
	}
	var objects []scenarios.Object
	for _, document := range documents {
		object, isMap := document.Value().(scenarios.Object)
		if !isMap {
			return document.At.Errorf("this is not a Kubernetes object")
		}
		objects = append(objects, object)
	}
	return s.Do(ctx, scenarios.Step{Apply: &scenarios.Write{Objects: scenarios.Objects{Cluster: scenarios.Clusters{cluster}, Resources: objects}}})
}

// Settle waits for rest after changes that the test made through clients of its own. It ends the
// stretch that is being judged, so that a later change may undo them without being a flap.
func (s *Session) Settle(ctx context.Context) error {
	ctx, cancel := s.Guard(ctx)
	defer cancel()
	if err := s.executor.Settle(ctx, 0); err != nil {
		return err
	}
	s.recorder.Mark(recording.Entry{Stretch: &recording.Stretch{Time: time.Now()}})
	return nil
}

// Verdict judges all that has been recorded so far.
func (s *Session) Verdict() judge.Verdict {
	if err := s.Err(); err != nil {
		s.end(err)
	}
	return s.ledger.Verdict()
}

// end closes the recording with the reason why the steps stopped.
func (s *Session) end(cause error) {
	s.ending.Do(func() {
		if s.recorder == nil {
			return
		}
		var end recording.End
		if crash, crashed := errors.AsType[*fakeclusters.Crash](cause); crashed {
			s.recorder.Mark(recording.Entry{Crash: &recording.Crash{
				Time: time.Now(), Cluster: crash.Cluster, Component: crash.Component, Message: s.redactor.Text(crash.Error()),
			}})
		} else if cause != nil && !errors.As(cause, new(*steps.Failure)) {
			end.Error, end.BadInput = s.redactor.Text(cause.Error()), fault.IsBadInput(cause)
		}
		s.recorder.Close(end)
	})
}

// Close ends the recording, saves the logs and stops the federation. On an existing one, it takes
// back what the steps did instead.
func (s *Session) Close() error { return s.closing() }

func (s *Session) close() error {
	s.end(s.Err())
	var errs []error
	if s.ledger != nil {
		errs = append(errs, s.ledger.Close())
	}
	if s.dir != "" {
		errs = append(errs, saveLogs(s.LogDir(), filepath.Join(s.dir, "logs"), s.redactor))
	}
	errs = append(errs, s.executor.Undo(context.Background()))
	s.executor.Close()
	return errors.Join(append(errs, s.Federation.Close())...)
}
