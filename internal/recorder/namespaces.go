package recorder

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/fedrig/fedrig/harness/recording"
)

// OnlyIn returns a Keep for the given namespaces, what is in them, and what is in none. A Work
// goes by what it carries.
func OnlyIn(namespaces []string) func(recording.Ref, []byte) bool {
	keep := func(kind, namespace, name string) bool {
		if kind == "Namespace" {
			namespace = name
		}
		return namespace == "" || slices.Contains(namespaces, namespace)
	}
	return func(ref recording.Ref, object []byte) bool {
		if ref.Kind != "Work" {
			return keep(ref.Kind, ref.Namespace, ref.Name)
		}
		return slices.ContainsFunc(gjson.GetBytes(object, "spec.workload.manifests").Array(), func(manifest gjson.Result) bool {
			return keep(manifest.Get("kind").Str, manifest.Get("metadata.namespace").Str, manifest.Get("metadata.name").Str)
		})
	}
}
