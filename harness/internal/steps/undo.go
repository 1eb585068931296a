package steps

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/fedrig/fedrig/fakeclusters"
)

// undo holds all that the steps did to one object.
type undo struct {
	target
	edits []edit
}

// edit holds an object before and after one write; nil stands for absent.
type edit struct{ before, after *unstructured.Unstructured }

func (u undo) made() bool { return u.edits[0].before == nil }

// write makes every change of a step, so that on somebody's own federation each can be credited
// to the step and taken back. The change returns the object, or nil if it deleted it.
func (e *Executor) write(ctx context.Context, t target, change func() (*unstructured.Unstructured, error)) (*unstructured.Unstructured, error) {
	if e.Federation.Release().Backend != fakeclusters.Existing {
		return change()
	}
	if e.shares(t) {
		if err := e.takeTurn(ctx); err != nil {
			return nil, err
		}
	}
	before, err := t.find(ctx)
	if err != nil {
		return nil, err
	}
	after, err := change()
	if err != nil {
		if ctx.Err() != nil {
			e.noteCutWrite(ctx, t, before)
		}
		return nil, err
	}
	var response []byte
	if after != nil {
		t.name = after.GetName()
		if response, err = after.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	e.note(t, edit{before, after})
	if e.recorder != nil {
		e.recorder.Claim(t.client.cluster, t.resource.GroupResource(), t.namespace, t.name, response)
	}
	return after, nil
}

// noteCutWrite looks at what became of a write whose answer was lost to an interrupt.
func (e *Executor) noteCutWrite(ctx context.Context, t target, before *unstructured.Unstructured) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if after, err := t.find(ctx); err == nil {
		e.note(t, edit{before, after})
	}
}

func (e *Executor) note(t target, change edit) {
	if change.before == nil && change.after == nil {
		return
	}
	i := slices.IndexFunc(e.journal, func(u undo) bool { return u.target == t })
	if i < 0 {
		i, e.journal = len(e.journal), append(e.journal, undo{target: t})
	}
	e.journal[i].edits = append(e.journal[i].edits, change)
}

// find returns nil for an object that is absent.
func (t target) find(ctx context.Context) (*unstructured.Unstructured, error) {
	if t.name == "" {
		return nil, nil
	}
	object, err := t.api().Get(ctx, t.name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}

// Undo takes back what the steps did to an existing federation, the latest first, and no more.
func (e *Executor) Undo(ctx context.Context) error {
	var errs []error
	for _, entry := range slices.Backward(e.journal) {
		// What others made in a namespace that the steps made goes with it.
		doomed := entry.namespace == e.Namespace || slices.ContainsFunc(e.journal, func(u undo) bool {
			return u.made() && u.target == target{client: entry.client, resource: namespaces, name: entry.namespace}
		})
		if doomed && !entry.made() {
			continue
		}
		if err := e.within(ctx, func(ctx context.Context) error { return e.takeBack(ctx, entry) }); err != nil && !apierrors.IsNotFound(err) {
			errs = append(errs, fmt.Errorf("undoing the change to %s: %w", entry.target, err))
		}
	}
	e.journal = nil
	return errors.Join(append(errs, e.within(ctx, e.endTurn))...)
}

func (e *Executor) takeBack(ctx context.Context, entry undo) error {
	if entry.made() {
		return e.unmake(ctx, entry)
	}
	deleted := slices.IndexFunc(entry.edits, func(change edit) bool { return change.after == nil })
	if deleted < 0 {
		return entry.revert(ctx)
	}
	if err := e.unmake(ctx, undo{entry.target, entry.edits[deleted:]}); err != nil {
		return err
	}
	original := entry.edits[0].before
	if metav1.GetControllerOf(original) != nil { // Its controller has made another.
		return nil
	}
	if err := entry.awaitGone(ctx, original.GetUID()); err != nil {
		return err
	}
	_, err := entry.api().Create(ctx, &unstructured.Unstructured{Object: withoutServerFields(original)}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// revert takes the edits back in one write, and those of the status in another.
func (u undo) revert(ctx context.Context) error {
	return errors.Join(u.revertPart(ctx, withoutServerFields), u.revertPart(ctx, statusOf, "status"))
}

func (u undo) revertPart(ctx context.Context, part func(*unstructured.Unstructured) map[string]any, subresource ...string) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		current, err := u.find(ctx)
		if current == nil || current.GetUID() != u.edits[0].before.GetUID() {
			return err
		}
		wanted := any(current.Object)
		for _, change := range slices.Backward(u.edits) {
			// A status that moved along with the rest was a controller's doing.
			if len(subresource) == 0 || reflect.DeepEqual(withoutServerFields(change.before), withoutServerFields(change.after)) {
				wanted = reverted(wanted, part(change.before), part(change.after))
			}
		}
		if object, isMap := wanted.(map[string]any); isMap && !reflect.DeepEqual(object, current.Object) {
			_, err = u.api().Update(ctx, &unstructured.Unstructured{Object: object}, metav1.UpdateOptions{}, subresource...)
		}
		return err
	})
}

// unmake deletes what a step created, and waits for what Karmada made of it to go too.
func (e *Executor) unmake(ctx context.Context, entry undo) error {
	current, err := entry.find(ctx)
	if err != nil {
		return err
	}
	ours := current != nil && slices.ContainsFunc(entry.edits, func(change edit) bool {
		return change.before == nil && change.after.GetUID() == current.GetUID()
	})
	if ours {
		if err := entry.remove(ctx); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
		if err := entry.awaitGone(ctx, current.GetUID()); err != nil {
			return err
		}
	}
	if entry.client != e.controlPlane() || !entry.made() || current != nil && !ours || entry.namespace == e.Namespace {
		return nil
	}
	return e.awaitWithdrawn(ctx, entry)
}

func withoutServerFields(object *unstructured.Unstructured) map[string]any {
	content := object.DeepCopy().Object
	delete(content, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(content, "metadata", field)
	}
	return content
}

func statusOf(object *unstructured.Unstructured) map[string]any {
	return map[string]any{"status": object.Object["status"]}
}
