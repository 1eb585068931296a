package scenarios

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// guardedField is a field through which an object can make a component dial.
type guardedField struct {
	group, kind string
	// path has * for any item of a list.
	path []string
	safe func(value any) bool
}

// guardedFields is a function because some of its checks lead back to it.
func guardedFields() []guardedField {
	var fields []guardedField
	guard := func(group, kind, pointer string, safe func(any) bool) {
		fields = append(fields, guardedField{group, kind, splitPointer(pointer), safe})
	}
	// A Service leads to a cluster IP, to a pod or to any external name.
	never := func(any) bool { return false }
	client := func(group, kind, pointer string) {
		guard(group, kind, pointer+"/url", isLoopbackValue)
		guard(group, kind, pointer+"/service", never)
	}
	const admission = "admissionregistration.k8s.io"
	client(admission, "ValidatingWebhookConfiguration", "/webhooks/*/clientConfig")
	client(admission, "MutatingWebhookConfiguration", "/webhooks/*/clientConfig")
	client("config.karmada.io", "ResourceInterpreterWebhookConfiguration", "/webhooks/*/clientConfig")
	client("apiextensions.k8s.io", "CustomResourceDefinition", "/spec/conversion/webhook/clientConfig")
	client("apiextensions.k8s.io", "CustomResourceDefinition", "/spec/conversion/webhookClientConfig")
	guard("apiregistration.k8s.io", "APIService", "/spec/service", never)
	guard("cluster.karmada.io", "Cluster", "/spec/apiEndpoint", isLoopbackValue)
	guard("cluster.karmada.io", "Cluster", "/spec/proxyURL", isLoopbackValue)
	guard("search.karmada.io", "ResourceRegistry", "/spec/backendStore/openSearch/addresses/*", isLoopbackValue)

	// These carry other objects, or rewrite them.
	guard(admission, "MutatingAdmissionPolicy", "/spec/mutations", never)
	guard("work.karmada.io", "Work", "/spec/workload/manifests/*", func(manifest any) bool {
		object, _ := manifest.(Object)
		return objectRisk(object) == ""
	})
	guard("config.karmada.io", "ResourceInterpreterCustomization", "/spec/target/kind", func(kind any) bool {
		return interpretedRisk(fmt.Sprint(kind)) == ""
	})
	for _, kind := range []string{"OverridePolicy", "ClusterOverridePolicy"} {
		for _, overriders := range []string{"/spec/overriders", "/spec/overrideRules/*/overriders"} {
			guard("policy.karmada.io", kind, overriders+"/plaintext/*", safePlaintext)
			guard("policy.karmada.io", kind, overriders+"/imageOverrider/*/predicate/path", safeOverridePath)
			guard("policy.karmada.io", kind, overriders+"/fieldOverrider/*/fieldPath", safeOverridePath)
		}
	}
	return fields
}

// edit puts a value at a path of an object. Writing a whole object is an edit at the empty path.
type edit struct {
	path  []string
	value any
	// unknown is set where the value comes from elsewhere, as in a copy.
	unknown bool
}

func (f guardedField) allows(e edit) bool {
	for i := range min(len(f.path), len(e.path)) {
		if f.path[i] != "*" && f.path[i] != e.path[i] && !strings.Contains(e.path[i], "${") {
			return true
		}
	}
	if e.unknown {
		return false
	}
	if len(e.path) <= len(f.path) {
		return allAt(e.value, f.path[len(e.path):], f.safe)
	}
	// An edit inside the field cannot be judged alone, except a plain new value for an override.
	switch value := e.value.(type) {
	case Object, []any:
		return false
	default:
		return slices.Contains(f.path, "plaintext") && e.path[len(f.path)] == "value" && !strings.Contains(fmt.Sprint(value), "://")
	}
}

func allAt(value any, path []string, safe func(any) bool) bool {
	if value == nil {
		return true
	}
	if len(path) == 0 {
		return safe(value)
	}
	switch value := value.(type) {
	case Object:
		return allAt(value[path[0]], path[1:], safe)
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !allAt(item, path[1:], safe) })
	}
	return true
}

func objectRisk(object Object) string {
	u := unstructured.Unstructured{Object: object}
	if strings.Contains(u.GetAPIVersion()+u.GetKind(), "${") {
		return "a placeholder in apiVersion or kind hides what the object is"
	}
	if items, ok := object["items"].([]any); ok {
		for _, item := range items {
			inner, _ := item.(Object)
			if risk := objectRisk(inner); risk != "" {
				return risk
			}
		}
	}
	if isSystemService(object) {
		name, _, _ := unstructured.NestedString(object, "spec", "externalName")
		serviceType, _, _ := unstructured.NestedString(object, "spec", "type")
		if serviceType != "ExternalName" || !isLoopback(name) {
			return systemServiceRisk
		}
	}
	return editRisk(object, edit{value: object})
}

const systemServiceRisk = "components dial the Services in karmada-system and kube-system, and this write could lead one away from loopback"

func isSystemService(object Object) bool {
	u := unstructured.Unstructured{Object: object}
	return slices.Contains([]string{"karmada-system", "kube-system"}, u.GetNamespace()) &&
		slices.Contains([]string{"Service", "Endpoints", "EndpointSlice"}, u.GetKind())
}

func operationRisk(target, operation Object) string {
	op, _ := operation["op"].(string)
	path, _ := operation["path"].(string)
	if op == "remove" || op == "test" {
		return ""
	}
	if isSystemService(target) {
		return systemServiceRisk
	}
	return editRisk(target, edit{path: splitPointer(path), value: operation["value"], unknown: op != "add" && op != "replace"})
}

func editRisk(target Object, e edit) string {
	u := unstructured.Unstructured{Object: target}
	for _, field := range guardedFields() {
		if strings.EqualFold(field.kind, u.GetKind()) && strings.EqualFold(field.group, groupOf(u.GetAPIVersion())) && !field.allows(e) {
			return fmt.Sprintf("/%s of the %s %q could make a component dial an address other than loopback",
				strings.Join(field.path, "/"), field.kind, u.GetName())
		}
	}
	return ""
}

func interpretedRisk(kind string) string {
	guarded := func(field guardedField) bool { return field.kind == kind }
	if kind == "*" || strings.Contains(kind, "${") || slices.ContainsFunc(guardedFields(), guarded) {
		return fmt.Sprintf("an interpreter for %q could make a component dial an address other than loopback", kind)
	}
	return ""
}

func safePlaintext(overrider any) bool {
	fields, _ := overrider.(Object)
	path, _ := fields["path"].(string)
	return safeOverride(edit{path: splitPointer(path), value: fields["value"]})
}

func safeOverridePath(path any) bool {
	return safeOverride(edit{path: splitPointer(fmt.Sprint(path)), unknown: true})
}

// safeOverride judges an override against every kind, since a later step can change what its policy
// selects. An override may not turn its object into one of another kind either.
func safeOverride(e edit) bool {
	if len(e.path) == 0 || e.path[0] == "kind" || e.path[0] == "apiVersion" || strings.Contains(e.path[0], "${") {
		return false
	}
	return !slices.ContainsFunc(guardedFields(), func(field guardedField) bool { return !field.allows(e) })
}

func isLoopbackValue(value any) bool {
	address, ok := value.(string)
	return ok && (address == "" || isLoopback(address))
}

// isLoopback takes a URL or a host. It resolves no name, because the answer could change.
func isLoopback(address string) bool {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(parsed.Hostname())
	return strings.EqualFold(parsed.Hostname(), "localhost") || err == nil && ip.IsLoopback()
}
