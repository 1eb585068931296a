// Package conditions reads the status conditions of unstructured objects.
package conditions

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Require returns nil if the object's condition of that type is True, and otherwise says why not.
func Require(object *unstructured.Unstructured, conditionType string) error {
	list, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	items, _ := list.([]any)
	why := "it has no such condition"
	for _, item := range items {
		if condition, _ := item.(map[string]any); condition["type"] == conditionType {
			if condition["status"] == "True" {
				return nil
			}
			why = fmt.Sprint(condition["reason"], ": ", condition["message"])
		}
	}
	return fmt.Errorf("%s %s is not %s: %s", object.GetKind(), object.GetName(), conditionType, why)
}
