package draft

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	policyGroup     = "policy.karmada.io"
	networkingGroup = "networking.karmada.io"
	exportGroup     = "multicluster.x-k8s.io"
)

// fields is a map of an unstructured object.
type fields = map[string]any

type identity struct{ group, kind, namespace, name string }

func (o *Object) identity() identity {
	return identity{o.group(), o.GetKind(), o.GetNamespace(), o.GetName()}
}

func (o *Object) group() string { return o.GroupVersionKind().Group }

func (o *Object) is(group string, kinds ...string) bool {
	return o.group() == group && slices.Contains(kinds, o.GetKind())
}

func (o *Object) text(path ...string) string { return text(o.Object, path...) }

// The accessors return nothing for a value of another shape, since a paste can hold anything.

func valueAt(from fields, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(from, path...)
	return value
}

func text(from fields, path ...string) string {
	value, _ := valueAt(from, path...).(string)
	return value
}

func mapAt(from fields, path ...string) fields {
	value, _ := valueAt(from, path...).(fields)
	return value
}

func mapsAt(from fields, path ...string) []fields {
	var found []fields
	items, _ := valueAt(from, path...).([]any)
	for _, item := range items {
		if item, isMap := item.(fields); isMap {
			found = append(found, item)
		}
	}
	return found
}

func labelsAt(from fields, path ...string) labels.Set {
	set := labels.Set{}
	for key, value := range mapAt(from, path...) {
		set[key], _ = value.(string)
	}
	return set
}

func asFields(set labels.Set) fields {
	converted := fields{}
	for key, value := range set {
		converted[key] = value
	}
	return converted
}

// selectorOf reads a label selector. One that is invalid selects nothing; the API will refuse it.
func selectorOf(written fields) labels.Selector {
	var typed metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(written, &typed) == nil {
		if selector, err := metav1.LabelSelectorAsSelector(&typed); err == nil {
			return selector
		}
	}
	return labels.Nothing()
}

// eachMap visits every map in a value, outer ones first.
func eachMap(value any, visit func(fields)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			eachMap(item, visit)
		}
	case fields:
		visit(value)
		for _, item := range value {
			eachMap(item, visit)
		}
	}
}

func (o *Object) resourceSelectors() []fields {
	if !o.IsPolicy() {
		return nil
	}
	return mapsAt(o.Object, "spec", "resourceSelectors")
}

func (o *Object) isPropagationPolicy() bool {
	return o.is(policyGroup, "PropagationPolicy", "ClusterPropagationPolicy")
}

// places reports whether the object is a policy that propagates the template.
func (o *Object) places(template *Object) bool {
	if !o.isPropagationPolicy() || o.GetKind() == "PropagationPolicy" && o.GetNamespace() != template.GetNamespace() {
		return false
	}
	return slices.ContainsFunc(o.resourceSelectors(), func(selector fields) bool {
		name, namespace := text(selector, "name"), text(selector, "namespace")
		switch {
		case text(selector, "apiVersion") != template.GetAPIVersion() || text(selector, "kind") != template.GetKind():
			return false
		case namespace != "" && template.GetNamespace() != "" && namespace != template.GetNamespace():
			return false
		case name != "":
			return name == template.GetName()
		}
		return selectorOf(mapAt(selector, "labelSelector")).Matches(labels.Set(template.GetLabels()))
	})
}

func (o *Object) isWorkload() bool {
	return o.is("apps", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")
}

// pod returns the metadata and spec of the pods that the object makes, or nil.
func (o *Object) pod() fields {
	if o.is("", "Pod") {
		return o.Object
	}
	if o.isWorkload() || o.is("batch", "Job") {
		return mapAt(o.Object, "spec", "template")
	}
	return nil
}

var clusterScopedKinds = []string{
	"Namespace", "PersistentVolume", "StorageClass", "PriorityClass", "IngressClass", "RuntimeClass", "GatewayClass",
	"CustomResourceDefinition", "APIService", "Remedy", "WorkloadRebalancer", "ResourceRegistry",
	"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "ResourceInterpreterWebhookConfiguration",
	"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
	"ClusterRole", "ClusterRoleBinding", "ClusterPropagationPolicy", "ClusterOverridePolicy", "ClusterTaintPolicy",
}

func (d *Draft) isClusterScoped(o *Object) bool {
	if crd := d.crdOf(o.group(), o.GetKind()); crd != nil {
		return text(crd, "spec", "scope") == "Cluster"
	}
	return slices.Contains(clusterScopedKinds, o.GetKind()) || strings.HasPrefix(o.GetKind(), "Cluster") && o.GetNamespace() == ""
}

func (d *Draft) crdOf(group, kind string) fields {
	for _, crd := range d.Federation.CRDs {
		if text(crd, "spec", "group") == group && text(crd, "spec", "names", "kind") == kind {
			return crd
		}
	}
	return nil
}
