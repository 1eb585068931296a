package steps

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/scenarios"
)

func (e *Executor) patch(ctx context.Context, step running) error {
	patch := step.Patch
	return e.forEach(ctx, patch.Write, func(t target, object scenarios.Object) error {
		// The server passes over a misspelt field that is set to null.
		if err := checkFields(ctx, t.client, object); err != nil {
			return err
		}
		patchType, content := types.MergePatchType, any(object)
		if len(patch.JSON) > 0 {
			patchType, content = types.JSONPatchType, patch.JSON
		}
		body, err := json.Marshal(content)
		if err != nil {
			return err
		}
		targets, err := t.selected(ctx, patch.Selector)
		if err != nil {
			return err
		}
		if len(targets) == 0 {
			return fmt.Errorf("no %s match %q", t.resource.Resource, patch.Selector)
		}
		for _, t := range targets {
			if err := e.patchOne(ctx, t, patchType, body, patch.Subresource); err != nil {
				return err
			}
			if patch.Subresource != "status" {
				e.rememberPatch(t, patchType, body)
			}
		}
		return nil
	})
}

func (e *Executor) patchOne(ctx context.Context, t target, patchType types.PatchType, body []byte, subresource string) error {
	var path []string
	if subresource != "" {
		path = []string{subresource}
	}
	_, err := e.write(ctx, t, func() (*unstructured.Unstructured, error) {
		return t.api().Patch(ctx, t.name, patchType, body, metav1.PatchOptions{FieldValidation: strict}, path...)
	})
	return err
}

func (e *Executor) delete(ctx context.Context, step running) error {
	var deleted []*unstructured.Unstructured
	var targets []target
	err := e.forEach(ctx, step.Delete.Write, func(t target, object scenarios.Object) error {
		if err := checkFields(ctx, t.client, object); err != nil {
			return err
		}
		selected, err := t.selected(ctx, step.Delete.Selector)
		for _, t := range selected {
			current, err := t.api().Get(ctx, t.name, metav1.GetOptions{})
			if err == nil {
				_, err = e.write(ctx, t, func() (*unstructured.Unstructured, error) { return nil, t.remove(ctx) })
			}
			if apierrors.IsNotFound(err) && step.Delete.Selector != "" {
				continue
			}
			if err != nil {
				return err
			}
			e.forgetWrite(t)
			deleted, targets = append(deleted, current), append(targets, t)
		}
		return err
	})
	if err != nil || step.Delete.Wait != nil && !*step.Delete.Wait {
		return err
	}
	for i, t := range targets {
		if err := t.awaitGone(ctx, deleted[i].GetUID()); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes as kubectl does: dependents follow in the background, a Job's pods too.
func (t target) remove(ctx context.Context) error {
	return t.api().Delete(ctx, t.name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
}

// awaitGone is content with a successor of the same name, which a controller may make at once.
func (t target) awaitGone(ctx context.Context, uid types.UID) error {
	return await.Gone(ctx, t.String(), func(ctx context.Context) error {
		current, err := t.api().Get(ctx, t.name, metav1.GetOptions{})
		if err == nil && current.GetUID() != uid {
			return apierrors.NewNotFound(t.resource.GroupResource(), t.name)
		}
		return err
	})
}

// selected returns the target itself or, given a selector, the objects that it matches.
func (t target) selected(ctx context.Context, selector string) ([]target, error) {
	if selector == "" {
		return []target{t}, nil
	}
	list, err := t.api().List(ctx, t.listOptions(selector))
	if err != nil {
		return nil, err
	}
	var targets []target
	for _, item := range list.Items {
		targets = append(targets, t.named(item.GetName()))
	}
	return targets, nil
}

func (t target) listOptions(selector string) metav1.ListOptions {
	options := metav1.ListOptions{LabelSelector: selector}
	if t.name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", t.name).String()
	}
	return options
}
