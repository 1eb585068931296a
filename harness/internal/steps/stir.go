package steps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/scenarios"
)

// stirKey is the annotation, label and taint that stir uses. Nothing selects it.
const stirKey = "fedrig.io/stir"

func (e *Executor) stir(ctx context.Context, step running) error {
	with := step.Stir.With
	if len(with) == 0 {
		with = []string{"clusters", "nodes"}
	}
	for round := range cmp.Or(step.Stir.Times, 50) {
		if err := e.within(ctx, func(ctx context.Context) error { return e.nudge(ctx, with, round) }); err != nil {
			return err
		}
		for _, way := range with {
			if way == "reapply" || way == "replace" {
				if err := e.within(ctx, func(ctx context.Context) error { return e.rewrite(ctx, way == "replace") }); err != nil {
					return err
				}
			}
		}
	}
	if slices.Contains(with, "clusters") {
		if err := e.within(ctx, func(ctx context.Context) error { return e.annotateClusters(ctx, nil) }); err != nil {
			return err
		}
	}
	if slices.Contains(with, "restart") {
		return e.restartControllers(ctx)
	}
	return nil
}

// within gives one part of a block the time that a step would have.
func (e *Executor) within(ctx context.Context, part func(context.Context) error) error {
	ctx, cancel := e.limit(ctx, 0)
	defer cancel()
	return part(ctx)
}

// annotateClusters sets the annotation on each Cluster, or with nil removes it.
func (e *Executor) annotateClusters(ctx context.Context, value *string) error {
	body, err := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": map[string]*string{stirKey: value}}})
	if err != nil {
		return err
	}
	for _, name := range e.Federation.Joined() {
		if err := e.patchOne(ctx, target{client: e.controlPlane(), resource: memberClusters, name: name}, types.MergePatchType, body, ""); err != nil {
			return err
		}
	}
	return nil
}

// nudge is one round of clusters and nodes. The controllers get to handle each change before the
// same object changes again.
func (e *Executor) nudge(ctx context.Context, with []string, round int) (err error) {
	clusters, nodes := slices.Contains(with, "clusters"), slices.Contains(with, "nodes")
	if !clusters && !nodes {
		return nil
	}
	var writes errgroup.Group
	if e.Federation.Release().Backend == fakeclusters.Existing {
		writes.SetLimit(1) // Each is noted for taking back, in order.
	}
	if clusters { // First, since it takes longest.
		writes.Go(func() error { return e.annotateClusters(ctx, new(fmt.Sprint(round+1))) })
	}
	var chosen []target
	var sameNextRound bool
	if nodes {
		chosen, sameNextRound, err = e.nodesInTurn(ctx, round)
	}
	markAll := func(marks scenarios.Marks) error {
		for _, node := range chosen {
			writes.Go(func() error { return e.mark(ctx, node, marks) })
		}
		return writes.Wait()
	}
	err = cmp.Or(err,
		markAll(scenarios.Marks{Labels: map[string]*string{stirKey: new("true")}, Taint: []scenarios.Taint{{Key: stirKey, Effect: "PreferNoSchedule"}}}),
		e.rest.Drain(ctx),
		markAll(scenarios.Marks{Labels: map[string]*string{stirKey: nil}, Untaint: []string{stirKey}}))
	if err == nil && sameNextRound {
		return e.rest.Drain(ctx)
	}
	return err
}

// nodesInTurn picks one node of each running member, and reports whether some member has no other.
func (e *Executor) nodesInTurn(ctx context.Context, round int) (chosen []target, onlyOne bool, err error) {
	for _, name := range e.Federation.Joined() {
		if e.stopped[name+"/kube-apiserver"] {
			continue
		}
		all := target{client: e.clients[name], resource: nodes}
		found, err := all.api().List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, false, err
		}
		if count := len(found.Items); count > 0 {
			chosen, onlyOne = append(chosen, all.named(found.Items[round%count].GetName())), onlyOne || count == 1
		}
	}
	return chosen, onlyOne, nil
}

// rewrite writes the scenario's templates and policies again, and waits for what follows from that.
func (e *Executor) rewrite(ctx context.Context, replace bool) error {
	count := 0
	for _, w := range e.written {
		how := put(serverSideApply)
		if replace {
			if how = replaceWhole; w.irreplaceable || w.resource.Group == "policy.karmada.io" {
				continue
			}
		}
		_, err := e.put(ctx, w.target, w.object, how)
		switch {
		case replace && (apierrors.IsInvalid(err) || apierrors.IsForbidden(err)):
			w.irreplaceable = true
		case err != nil:
			return err
		default:
			count++
		}
	}
	if count == 0 {
		return errors.New("the scenario has written nothing to the control plane that can be written again")
	}
	return e.Settle(ctx, e.timeout(0)/2)
}

func (e *Executor) restartControllers(ctx context.Context) error {
	for _, name := range e.Federation.Running() {
		if name == "karmada-controller-manager" || name == "karmada-scheduler" || strings.HasSuffix(name, "/karmada-agent") {
			if err := e.within(ctx, func(ctx context.Context) error { return e.restartComponent(ctx, name) }); err != nil {
				return err
			}
		}
	}
	return nil
}
