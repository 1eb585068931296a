package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fedrig/fedrig/internal/await"
)

var works = schema.GroupVersionResource{Group: "work.karmada.io", Version: "v1alpha1", Resource: "works"}

// awaitWithdrawn waits until Karmada has taken a deleted object of the control plane out of the
// members. For a namespace that covers all that was in it.
func (e *Executor) awaitWithdrawn(ctx context.Context, gone undo) error {
	kind := gone.edits[0].after.GetKind()
	carries := func(manifest any) bool {
		content, _ := manifest.(map[string]any)
		object := unstructured.Unstructured{Object: content}
		return object.GetKind() == kind && object.GetNamespace() == gone.namespace && object.GetName() == gone.name ||
			gone.resource == namespaces && object.GetNamespace() == gone.name
	}
	all := target{client: e.controlPlane(), resource: works}
	err := await.Until(ctx, func(ctx context.Context) error {
		found, err := all.api().List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, work := range found.Items {
			if manifests, _, _ := unstructured.NestedSlice(work.Object, "spec", "workload", "manifests"); !slices.ContainsFunc(manifests, carries) {
				continue
			}
			left := target{client: all.client, resource: works, namespace: work.GetNamespace(), name: work.GetName()}
			err = fmt.Errorf("its Work %s/%s is still there", left.namespace, left.name)
			// Nothing owns the Works of collected slices, so any that Karmada overlooks would stay for good.
			if gone.resource == namespaces && work.GetDeletionTimestamp() == nil {
				err = errors.Join(err, left.remove(ctx))
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, member := range e.Federation.Joined() {
		t := gone.target
		t.client = e.clients[member]
		copied, err := t.find(ctx)
		if copied != nil && copied.GetDeletionTimestamp() != nil {
			err = t.awaitGone(ctx, copied.GetUID())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
