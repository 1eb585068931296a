package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/scenarios"
)

// On an existing federation, scenarios that write outside their own namespace take turns.
// Otherwise one would take the other's change for the original state, and restore it.

const (
	turnLease   = "fedrig-turn"
	turnRenewal = 5 * time.Second
	// turnExpiry is how long a Lease must stand still to count as that of a killed run.
	turnExpiry = 30 * time.Second
)

var leases = schema.GroupVersionResource{Group: "coordination.k8s.io", Version: "v1", Resource: "leases"}

// AwaitTurn waits, if the steps will need it, for the turn. A step that finds that it needs the
// turn would otherwise wait for it against its own timeout.
func (e *Executor) AwaitTurn(ctx context.Context, steps []scenarios.Step) error {
	if e.Federation.Release().Backend != fakeclusters.Existing {
		return nil
	}
	needed := false
	scenarios.Walk(steps, func(step *scenarios.Step) {
		needed = needed || step.Node != nil || step.Member != nil || step.Stir != nil || step.Verb() == "script" ||
			slices.ContainsFunc(Written(step.Expand(e.Namespace, 0)), func(object scenarios.Object) bool {
				t, err := e.controlPlane().locate(ctx, object, e.Namespace)
				return err != nil || e.shares(t)
			})
	})
	if !needed {
		return nil
	}
	return e.takeTurn(ctx)
}

// Written returns the objects that a step writes.
func Written(step scenarios.Step) (objects []scenarios.Object) {
	writes := []*scenarios.Write{step.Apply, step.Create, step.Replace}
	if step.Patch != nil {
		writes = append(writes, &step.Patch.Write)
	}
	if step.Delete != nil {
		writes = append(writes, &step.Delete.Write)
	}
	for _, write := range writes {
		if write != nil {
			objects = append(objects, objectsOf(write.Objects)...)
		}
	}
	return objects
}

// shares reports whether another scenario could write to the same object.
func (e *Executor) shares(t target) bool {
	return t.namespace != e.Namespace && (t.resource != namespaces || t.name != e.Namespace)
}

func (e *Executor) takeTurn(ctx context.Context) error {
	if e.giveUpTurn != nil {
		return nil
	}
	t := target{client: e.controlPlane(), resource: leases, namespace: metav1.NamespaceDefault, name: turnLease}
	lease := &unstructured.Unstructured{Object: scenarios.Object{
		"apiVersion": leases.GroupVersion().String(), "kind": "Lease",
		"metadata": map[string]any{"name": turnLease}, "spec": map[string]any{"holderIdentity": e.Namespace},
	}}
	var version string
	var since time.Time
	for {
		taken, err := t.api().Create(ctx, lease, metav1.CreateOptions{})
		if err == nil {
			e.giveUpTurn = t.hold(taken.GetUID())
			return nil
		}
		var held *unstructured.Unstructured
		if apierrors.IsAlreadyExists(err) {
			held, err = t.find(ctx)
		}
		switch {
		case held == nil:
		case held.GetResourceVersion() != version:
			version, since = held.GetResourceVersion(), time.Now()
		case time.Since(since) > turnExpiry:
			err = t.release(ctx, metav1.Preconditions{ResourceVersion: &version})
		}
		if err == nil {
			err = await.Sleep(ctx, 500*time.Millisecond)
		}
		if err != nil {
			return fmt.Errorf("waiting for other scenarios on this federation (%s): %w", t, err)
		}
	}
}

// hold renews a Lease until the returned function deletes it.
func (t target) hold(uid types.UID) func(context.Context) error {
	holding, stop := context.WithCancel(context.Background())
	go func() {
		for await.Sleep(holding, turnRenewal) == nil {
			renewal := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"renewTime":%q}}`, uid, time.Now().UTC().Format(metav1.RFC3339Micro))
			// Five more chances follow before the Lease expires.
			_, _ = t.api().Patch(holding, t.name, types.MergePatchType, renewal, metav1.PatchOptions{})
		}
	}()
	return func(ctx context.Context) error {
		stop()
		return t.release(ctx, metav1.Preconditions{UID: &uid})
	}
}

// release deletes a Lease, unless somebody else has got to it first.
func (t target) release(ctx context.Context, unchanged metav1.Preconditions) error {
	err := t.api().Delete(ctx, t.name, metav1.DeleteOptions{Preconditions: &unchanged})
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

func (e *Executor) endTurn(ctx context.Context) error {
	giveUp := e.giveUpTurn
	if giveUp == nil {
		return nil
	}
	e.giveUpTurn = nil
	return giveUp(ctx)
}
