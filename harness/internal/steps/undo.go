package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fedrig/fedrig/fakeclusters"
)

// undo holds an object before and after one write; nil stands for absent.
type undo struct {
	target
	before, after *unstructured.Unstructured
}

// write makes every change of a step, so that on somebody's own federation each can be credited
// to the step and taken back. The change returns the object, or nil if it deleted it.
func (e *Executor) write(ctx context.Context, t target, change func() (*unstructured.Unstructured, error)) (*unstructured.Unstructured, error) {
	if e.Federation.Release().Backend != fakeclusters.Existing {
		return change()
	}
	entry := undo{target: t}
	var err error
	if t.name != "" {
		if entry.before, err = t.api().Get(ctx, t.name, metav1.GetOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	if entry.after, err = change(); err != nil {
		return nil, err
	}
	var response []byte
	if entry.after != nil {
		entry.name = entry.after.GetName()
		if response, err = entry.after.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	e.journal = append(e.journal, entry)
	if e.recorder != nil {
		e.recorder.Claim(t.client.cluster, t.resource.GroupResource(), t.namespace, entry.name, response)
	}
	return entry.after, nil
}

// Undo takes back what the steps did to an existing federation, the latest first, and no more.
func (e *Executor) Undo(ctx context.Context) error {
	// Only the first state matters of an object that the scenario made, or of one in its namespace.
	made := map[target]bool{}
	var entries []undo
	for _, entry := range e.journal {
		owned := made[target{client: entry.client, resource: namespaces, name: entry.namespace}] || entry.namespace == e.Namespace
		if entry.before == nil {
			made[entry.target] = true
		} else if made[entry.target] || owned {
			continue
		}
		entries = append(entries, entry)
	}
	var errs []error
	for _, entry := range slices.Backward(entries) {
		if err := e.takeBack(ctx, entry); err != nil && !apierrors.IsNotFound(err) {
			errs = append(errs, fmt.Errorf("undoing the change to %s: %w", entry.target, err))
		}
	}
	e.journal = nil
	return errors.Join(errs...)
}

func (e *Executor) takeBack(ctx context.Context, entry undo) error {
	ctx, cancel := e.limit(ctx, 0)
	defer cancel()
	switch {
	case entry.before == nil:
		return e.unmake(ctx, entry)
	case entry.after == nil:
		if metav1.GetControllerOf(entry.before) != nil { // Its controller has made another.
			return nil
		}
		if err := entry.awaitGone(ctx, entry.before.GetUID()); err != nil {
			return err
		}
		_, err := entry.api().Create(ctx, withoutServerFields(entry.before), metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	}
	// Only the fields that the step changed go back; what others have changed since stays.
	before, err := withoutServerFields(entry.before).MarshalJSON()
	if err != nil {
		return err
	}
	after, err := withoutServerFields(entry.after).MarshalJSON()
	if err != nil {
		return err
	}
	patch, err := jsonpatch.CreateMergePatch(after, before)
	if err != nil || string(patch) == "{}" {
		return err
	}
	_, err = entry.api().Patch(ctx, entry.name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// unmake deletes what a step created. A namespace of the control plane takes its copies with it.
func (e *Executor) unmake(ctx context.Context, entry undo) error {
	copies := map[target]types.UID{entry.target: entry.after.GetUID()}
	if entry.resource == namespaces && entry.client == e.controlPlane() {
		for _, name := range e.Federation.Joined() {
			t := target{client: e.clients[name], resource: namespaces, name: entry.name}
			if found, err := t.api().Get(ctx, t.name, metav1.GetOptions{}); err == nil && found.GetLabels()["karmada.io/managed"] == "true" {
				copies[t] = found.GetUID()
			}
		}
	}
	current, err := entry.api().Get(ctx, entry.name, metav1.GetOptions{})
	if err != nil || current.GetUID() != entry.after.GetUID() {
		return err
	}
	if err := entry.remove(ctx); err != nil {
		return err
	}
	for t, uid := range copies {
		if err := t.awaitGone(ctx, uid); err != nil {
			return err
		}
	}
	return nil
}

func withoutServerFields(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	delete(object.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	return object
}
