package steps

import (
	"context"
	"errors"

	"github.com/fedrig/fedrig/harness/internal/match"
	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

// checkFields refuses a field that the cluster's schema does not have.
func checkFields(ctx context.Context, c *client, object scenarios.Object) error {
	if onlyNames(object) {
		return nil
	}
	var typo error
	// A new CRD's schema is published a moment after its kind is served.
	err := await.Until(ctx, func(context.Context) error {
		err := c.schemas.Check(object)
		if errors.Is(err, match.ErrUnknownField) {
			typo, err = fault.BadInput("%w", err), nil
		}
		return err
	})
	return errors.Join(typo, err)
}

// onlyNames reports whether an object says nothing but which it is, and so needs no schema.
func onlyNames(object scenarios.Object) bool {
	for key := range object {
		if key != "apiVersion" && key != "kind" && key != "metadata" {
			return false
		}
	}
	metadata, _ := object["metadata"].(map[string]any)
	for key := range metadata {
		if key != "name" && key != "namespace" {
			return false
		}
	}
	return true
}
