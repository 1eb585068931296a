package kube

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/conditions"
	"github.com/fedrig/fedrig/internal/fault"
)

var crdResource = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

// InstallCRDs creates CRDs and waits until they are served. The fault for a refused one is the
// user's if theirs is set.
func (c *Client) InstallCRDs(ctx context.Context, crds []*unstructured.Unstructured, theirs bool) error {
	options := metav1.CreateOptions{}
	if theirs {
		options.FieldValidation = metav1.FieldValidationStrict
	}
	for _, crd := range crds {
		_, err := c.Dynamic.Resource(crdResource).Create(ctx, crd, options)
		if theirs && (apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsAlreadyExists(err)) {
			return fault.BadInput("federation.crds: %w", err)
		}
		if err != nil {
			return fmt.Errorf("creating CRD %s: %w", crd.GetName(), err)
		}
	}
	for _, crd := range crds {
		err := await.Until(ctx, func(ctx context.Context) error {
			current, err := c.Dynamic.Resource(crdResource).Get(ctx, crd.GetName(), metav1.GetOptions{})
			if err != nil {
				return err
			}
			return conditions.Require(current, "Established")
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// PatchCRDs merges each patch into the CRD of its name, if there is one.
func (c *Client) PatchCRDs(ctx context.Context, patches []*unstructured.Unstructured) error {
	for _, patch := range patches {
		body, err := patch.MarshalJSON()
		if err != nil {
			return err
		}
		_, err = c.Dynamic.Resource(crdResource).Patch(ctx, patch.GetName(), types.MergePatchType, body, metav1.PatchOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("patching CRD %s: %w", patch.GetName(), err)
		}
	}
	return nil
}
