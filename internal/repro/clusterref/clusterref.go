// Package clusterref finds and changes the names of members in Karmada's own objects.
package clusterref

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// namingKeys hold a member's name, a list of names, or a list of {name}.
var namingKeys = []string{
	"clusterNames", "exclude", "clusterName", "clusters",
	"providerClusters", "consumerClusters", "serviceProvisionClusters", "serviceConsumptionClusters",
}

// Names returns the members that an object names, each once.
func Names(object map[string]any) []string {
	var names []string
	Rewrite(object, func(name string) string {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		return name
	})
	return names
}

// Rewrite replaces each member's name, in place. For "", the member is taken out of its lists,
// except where that would leave one empty: to Karmada an empty list means every member.
func Rewrite(object map[string]any, rename func(string) string) {
	if strings.HasSuffix((&unstructured.Unstructured{Object: object}).GroupVersionKind().Group, ".karmada.io") {
		walk(object["spec"], rename)
	}
}

func walk(value any, rename func(string) string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			walk(item, rename)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			switch {
			case key == "overriders" || key == "manifests" || key == "matchLabels": // the user's own keys
			case slices.Contains(namingKeys, key):
				value[key], _ = renamed(value[key], rename)
			default:
				walk(value[key], rename)
			}
		}
	}
}

func renamed(value any, rename func(string) string) (result any, kept bool) {
	switch value := value.(type) {
	case string:
		if value == "" {
			return value, true
		}
		if name := rename(value); name != "" {
			return name, true
		}
		return value, false
	case map[string]any:
		if name, isText := value["name"].(string); isText {
			value["name"], kept = renamed(name, rename)
			return value, kept
		}
	case []any:
		var left []any
		for _, item := range value {
			if item, kept := renamed(item, rename); kept {
				left = append(left, item)
			}
		}
		if len(left) > 0 {
			return left, true
		}
	}
	return value, true
}
