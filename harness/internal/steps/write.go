package steps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/conditions"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

const (
	fieldManager = "fedrig"
	strict       = metav1.FieldValidationStrict
)

// put writes a whole object in one of the three ways.
type put func(context.Context, target, *unstructured.Unstructured) (*unstructured.Unstructured, error)

func serverSideApply(ctx context.Context, t target, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	body, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return t.api().Patch(ctx, t.name, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: fieldManager, Force: new(true), FieldValidation: strict})
}

func createNew(ctx context.Context, t target, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return t.api().Create(ctx, object, metav1.CreateOptions{FieldValidation: strict})
}

// replaceWhole overwrites whatever is there, unless the object names the version that it expects.
func replaceWhole(ctx context.Context, t target, object *unstructured.Unstructured) (result *unstructured.Unstructured, err error) {
	if object.GetResourceVersion() != "" {
		return t.api().Update(ctx, object, metav1.UpdateOptions{FieldValidation: strict})
	}
	return t.update(ctx, func(current *unstructured.Unstructured) error {
		version := current.GetResourceVersion()
		object.DeepCopyInto(current)
		current.SetResourceVersion(version)
		return nil
	})
}

// update changes an object in one write, reading it again if a controller got in between.
func (t target) update(ctx context.Context, change func(*unstructured.Unstructured) error) (result *unstructured.Unstructured, err error) {
	patience := retry.DefaultRetry
	patience.Steps = 50
	err = retry.RetryOnConflict(patience, func() error {
		current, err := t.api().Get(ctx, t.name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if err := change(current); err != nil {
			return err
		}
		result, err = t.api().Update(ctx, current, metav1.UpdateOptions{FieldValidation: strict})
		return err
	})
	return result, err
}

func (e *Executor) apply(ctx context.Context, step running) error {
	return e.putAll(ctx, *step.Apply, serverSideApply)
}

func (e *Executor) create(ctx context.Context, step running) error {
	return e.putAll(ctx, *step.Create, createNew)
}

func (e *Executor) replace(ctx context.Context, step running) error {
	return e.putAll(ctx, *step.Replace, replaceWhole)
}

func (e *Executor) putAll(ctx context.Context, write scenarios.Write, how put) error {
	return e.forEach(ctx, write, func(t target, object scenarios.Object) error {
		if err := e.ensureNamespace(ctx, t.client, t.namespace); err != nil {
			return err
		}
		result, err := e.put(ctx, t, object, how)
		if err != nil {
			return err
		}
		e.rememberWrite(t, object)
		if result.GetKind() == "CustomResourceDefinition" {
			return e.awaitServed(ctx, t)
		}
		return nil
	})
}

func (e *Executor) put(ctx context.Context, t target, object scenarios.Object, how put) (*unstructured.Unstructured, error) {
	placed := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object)}
	placed.SetNamespace(t.namespace)
	return e.write(ctx, t, func() (*unstructured.Unstructured, error) { return how(ctx, t, placed) })
}

// forEach calls act for each object in each cluster, and holds the outcome against expectError.
func (e *Executor) forEach(ctx context.Context, write scenarios.Write, act func(target, scenarios.Object) error) error {
	clients, err := e.clientsOf(write.Cluster)
	if err != nil {
		return err
	}
	for _, c := range clients {
		if err := expect(write.ExpectError, e.inCluster(ctx, c, objectsOf(write.Objects), act)); err != nil {
			return fmt.Errorf("in %s: %w", c.cluster, err)
		}
	}
	return nil
}

func (e *Executor) inCluster(ctx context.Context, c *client, objects []scenarios.Object, act func(target, scenarios.Object) error) error {
	for _, object := range objects {
		// A refusal may quote a Secret that the recorder will never see.
		if text, err := json.Marshal(object); err == nil {
			e.Redactor.Object(text)
		}
		t, err := c.locate(ctx, object, e.Namespace)
		if err == nil {
			err = act(t, object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// objectsOf also serves steps that were built in Go, and so never loaded.
func objectsOf(objects scenarios.Objects) []scenarios.Object {
	if objects.Resource != nil {
		return append([]scenarios.Object{objects.Resource}, objects.Resources...)
	}
	return objects.Resources
}

func expect(refusal string, err error) error {
	refused := errors.As(err, new(*apierrors.StatusError)) || meta.IsNoMatchError(err) || fault.IsBadInput(err)
	switch {
	case refused && isTypo(err.Error()) && !isTypo(refusal):
		// It may well quote the expected text, as "replicass" does "replicas".
		return fault.BadInput("%w", err)
	case refusal != "" && err == nil:
		return fmt.Errorf("the write was accepted, but a refusal containing %q was expected", refusal)
	case refusal != "" && refused && strings.Contains(err.Error(), refusal):
		return nil
	case refusal != "":
		return fmt.Errorf("a refusal containing %q was expected, but got: %w", refusal, err)
	}
	return err
}

// isTypo recognises the ways of saying that a kind or a field does not exist.
func isTypo(message string) bool {
	return slices.ContainsFunc([]string{"unknown field", "strict decoding", "not declared", "no matches for"}, func(complaint string) bool {
		return strings.Contains(message, complaint)
	})
}

// awaitServed waits until a CRD's kind can be used by the next step.
func (e *Executor) awaitServed(ctx context.Context, crd target) error {
	return await.Until(ctx, func(ctx context.Context) error {
		current, err := crd.api().Get(ctx, crd.name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if err := conditions.Require(current, "Established"); err != nil {
			return err
		}
		group, _, _ := unstructured.NestedString(current.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(current.Object, "spec", "names", "kind")
		_, err = crd.client.locate(ctx, scenarios.Object{"apiVersion": group + "/", "kind": kind}, "")
		return err
	})
}
