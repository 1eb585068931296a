package fakeclusters

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fedrig/fedrig/fakeclusters/internal/karmada"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
	"github.com/fedrig/fedrig/internal/fault"
)

// Join makes a member part of the federation, and waits until it is ready.
func (f *Federation) Join(ctx context.Context, member string) error {
	link, err := f.link(member)
	if err != nil {
		return err
	}
	if f.setJoined(member, true) {
		return fault.BadInput("%s has joined already", member)
	}
	if err := link.Register(ctx); err != nil {
		return f.noteExit(err)
	}
	return link.AwaitReady(ctx)
}

// Unjoin removes a member from the federation. The member keeps running.
func (f *Federation) Unjoin(ctx context.Context, member string) error {
	link, err := f.link(member)
	if err != nil {
		return err
	}
	if !f.setJoined(member, false) {
		return fault.BadInput("%s has not joined", member)
	}
	return link.Unregister(ctx)
}

func (f *Federation) setJoined(member string, joined bool) (was bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	was, f.joined[member] = f.joined[member], joined
	return was
}

// Disconnect resets a member's connections with the control plane and refuses new ones.
func (f *Federation) Disconnect(member string) error {
	link, err := f.link(member)
	if err != nil {
		return err
	}
	return link.Cut()
}

// Reconnect undoes Disconnect.
func (f *Federation) Reconnect(member string) error {
	link, err := f.link(member)
	if err != nil {
		return err
	}
	if err := link.Restore(); err != nil {
		// Somebody has taken its port, which is no failure of the scenario.
		f.end(fmt.Errorf("reconnecting %s: %w", member, err))
	}
	return f.Err()
}

func (f *Federation) link(member string) (*karmada.Link, error) {
	link, found := f.links[member]
	if !found {
		return nil, fault.BadInput("%q is not a member that fedrig started", member)
	}
	return link, nil
}

// StopComponent kills a component: karmada-scheduler, say, or member1/kube-apiserver.
func (f *Federation) StopComponent(name string) error {
	process, err := f.component(name)
	if err == nil {
		process.Stop()
	}
	return err
}

// StartComponent starts a stopped component, and waits until it works.
func (f *Federation) StartComponent(ctx context.Context, name string) error {
	process, err := f.component(name)
	if err != nil {
		return err
	}
	return f.noteExit(process.Start(ctx))
}

// noteExit ends the federation if err says that a component exited as it started.
func (f *Federation) noteExit(err error) error {
	if exit, exited := errors.AsType[*proc.Exit](err); exited {
		f.end(classify(exit))
	}
	return err
}

// Running returns the components that run now, named as StopComponent takes them.
func (f *Federation) Running() []string {
	var names []string
	for _, process := range f.group.Processes() {
		if process.Running() {
			names = append(names, strings.TrimPrefix(process.Name(), ControlPlane+"/"))
		}
	}
	return names
}

func (f *Federation) component(name string) (*proc.Process, error) {
	cluster, program, inMember := strings.Cut(name, "/")
	if !inMember {
		cluster, program = ControlPlane, name
	}
	process := f.group.Find(cluster, program)
	if process == nil {
		return nil, fault.BadInput("this federation has no component %s", name)
	}
	return process, nil
}
