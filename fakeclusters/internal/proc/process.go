package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/fault"
)

// Spec says how to run one program.
type Spec struct {
	Cluster string
	Program binaries.Program
	Args    []string
	Env     []string
	// Dir is its working folder, if that is not to be fedrig's.
	Dir string
	// TimerSlack lets Linux fire the program's timers that much late, so that it wakes once for many.
	TimerSlack time.Duration
	// UserArgs is set when some of the flags are the user's, who is then to blame for a bad one.
	UserArgs bool
	// Launch starts the executable in a process group of its own, with its output going to out.
	// It is for envtest; by default the executable is run with Args.
	Launch func(executable string, out io.Writer) error
	// Ready is asked until it returns nil.
	Ready func(context.Context) error
	// Started runs each time the process has become ready, with a context that ends when it does.
	Started func(context.Context) error
	// Queues reads the program's work queues, if it has any.
	Queues *Metrics
}

// Process is a program that can be started and stopped again and again.
type Process struct {
	Spec
	group   *Group
	wrapper string

	mu      sync.Mutex
	current *incarnation
}

// Add makes a process without starting it.
func (g *Group) Add(spec Spec) (*Process, error) {
	p := &Process{Spec: spec, group: g}
	if err := p.writeWrapper(); err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.processes = append(g.processes, p)
	return p, nil
}

// Start adds a process and starts it.
func (g *Group) Start(ctx context.Context, spec Spec) error {
	p, err := g.Add(spec)
	if err != nil {
		return err
	}
	return p.Start(ctx)
}

// Name is the cluster and the program.
func (p *Process) Name() string { return p.Cluster + "/" + p.Program.Name }

// LogFile holds the output of all the process's runs.
func (p *Process) LogFile() string { return p.group.LogPath(p.Cluster, p.Program.Name+".log") }

// Running reports whether the process has been started and has not ended.
func (p *Process) Running() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current != nil && p.current.life.Err() == nil
}

// Start runs the process, unless it is running, and waits until it is ready.
func (p *Process) Start(ctx context.Context) error {
	if p.Running() {
		return nil
	}
	run := newIncarnation()
	p.mu.Lock()
	p.current = run
	p.mu.Unlock()

	launched := make(chan error, 1)
	go func() {
		err := p.launch(run)
		launched <- err
		if err != nil {
			run.abandon()
		}
	}()
	var err error
	select {
	case err = <-launched:
		if err == nil {
			err = p.awaitReady(ctx, run)
		}
	case <-run.life.Done():
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if status, exited := run.exitStatus(); exited {
		exit := p.exit(status)
		if p.UserArgs && exit.refusedFlag() {
			return fault.BadInput("the scenario's args or schedulerProfiles were refused: %w", exit)
		}
		return exit
	}
	if err == nil && p.Started != nil {
		err = p.Started(run.life)
	}
	if err != nil {
		p.Stop()
		if errors.Is(err, context.Canceled) {
			return err
		}
		return fmt.Errorf("%s did not become ready: %w\n%s", p.Name(), err, tail(p.LogFile()))
	}
	go p.reportExit(run)
	return nil
}

func (p *Process) launch(out io.Writer) error {
	if p.Launch != nil {
		return p.Launch(p.wrapper, out)
	}
	cmd := exec.Command(p.wrapper, p.Args...)
	cmd.Stdout = out
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

func (p *Process) awaitReady(ctx context.Context, run *incarnation) error {
	if p.Ready == nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(run.life, cancel)()
	return await.Until(ctx, p.Ready)
}

func (p *Process) reportExit(run *incarnation) {
	<-run.life.Done()
	if status, exited := run.exitStatus(); exited {
		select {
		case p.group.exits <- p.exit(status):
		default: // Those in the queue already say that the federation is lost.
		}
	}
}

// Stop kills the process and waits until it is gone.
func (p *Process) Stop() {
	p.mu.Lock()
	run := p.current
	p.mu.Unlock()
	if run != nil {
		run.kill()
	}
}
