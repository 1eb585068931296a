package steps

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fedrig/fedrig/scenarios"
)

func (e *Executor) member(ctx context.Context, step running) error {
	return e.mark(ctx, target{client: e.controlPlane(), resource: memberClusters, name: step.Member.Name}, step.Member.Marks)
}

// mark changes the taints and labels of a Node or a Cluster in one update.
func (e *Executor) mark(ctx context.Context, t target, marks scenarios.Marks) error {
	_, err := e.write(ctx, t, func() (*unstructured.Unstructured, error) {
		return t.update(ctx, func(object *unstructured.Unstructured) error { return applyMarks(object, marks) })
	})
	return err
}

func applyMarks(object *unstructured.Unstructured, marks scenarios.Marks) error {
	labels := object.GetLabels()
	if labels == nil {
		labels = map[string]string{}
	}
	for key, value := range marks.Labels {
		if delete(labels, key); value != nil {
			labels[key] = *value
		}
	}
	object.SetLabels(labels)

	taints, _, err := unstructured.NestedSlice(object.Object, "spec", "taints")
	if err != nil {
		return err
	}
	remove := func(key, effect string) {
		taints = slices.DeleteFunc(taints, func(item any) bool {
			taint, _ := item.(map[string]any)
			return taint["key"] == key && (effect == "" || taint["effect"] == effect)
		})
	}
	for _, untaint := range marks.Untaint {
		key, effect, _ := strings.Cut(untaint, ":")
		remove(key, effect)
	}
	for _, taint := range marks.Taint {
		remove(taint.Key, taint.Effect)
		added := map[string]any{"key": taint.Key, "value": taint.Value, "effect": taint.Effect}
		if taint.Effect == "NoExecute" { // Tolerations count their seconds from this.
			added["timeAdded"] = time.Now().UTC().Format(time.RFC3339)
		}
		taints = append(taints, added)
	}
	return unstructured.SetNestedSlice(object.Object, taints, "spec", "taints")
}
