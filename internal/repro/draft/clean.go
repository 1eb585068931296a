package draft

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

const executionPrefix = "karmada-es-"

var (
	systemNamespace = regexp.MustCompile(`^(kube-(system|public|node-lease)|karmada-(system|cluster|es-.*))$`)
	// systemKey matches the labels, annotations and finalizers that controllers and kubectl set.
	systemKey = regexp.MustCompile(`^(karmada\.io|(cluster)?(propagationpolicy|resourcebinding)\.karmada\.io|` +
		`(binding|endpointslice|federatedresourcequota|multiclusterservice|policy|resource|resourcetemplate|work)\.karmada\.io|` +
		`(kubectl|deployment|pv|volume|batch|service)\.kubernetes\.io)/|^(controller-uid|job-name|deprecated\.daemonset\.template\.generation)$`)
	// usersKeys are those among them that people set.
	usersKeys = []string{
		"resourcetemplate.karmada.io/deletion-protected", "resourcetemplate.karmada.io/retain-replicas",
		"work.karmada.io/conflict-resolution", "service.kubernetes.io/topology-mode",
		"service.kubernetes.io/topology-aware-hints", "service.kubernetes.io/service-proxy-name",
	}
)

// leaveOut returns the objects that a person wrote and that are safe to apply.
func (d *Draft) leaveOut(pasted []*Object) []*Object {
	// A template and its copies may differ in naming their namespace.
	withoutNamespace := func(o *Object) identity { return identity{o.group(), o.GetKind(), "", o.GetName()} }
	known := map[identity]bool{}
	for _, o := range pasted {
		if !o.isMembersCopy() {
			known[o.identity()] = true
		}
	}
	var usable []*Object
	for _, o := range pasted {
		reason := reasonToLeaveOut(o)
		if reason == "" && o.isMembersCopy() {
			if known[o.identity()] || known[withoutNamespace(o)] {
				reason = "it is a member's copy"
			}
			known[o.identity()] = true
		}
		if reason == "" {
			usable = append(usable, o)
		} else {
			d.note(o, "left out %s: %s", o, reason)
		}
	}
	return usable
}

func (o *Object) isMembersCopy() bool {
	return o.GetLabels()["karmada.io/managed"] == "true" || o.GetAnnotations()["work.karmada.io/name"] != ""
}

func reasonToLeaveOut(o *Object) string {
	name := o.GetName()
	switch {
	case o.is("cluster.karmada.io", "Cluster"):
		return "it only describes a member"
	case o.group() == "work.karmada.io", o.is("", "Service") && o.isMembersCopy() && strings.HasPrefix(name, "derived-"):
		return "Karmada derives it"
	case o.is("", "Endpoints", "Event", "Node"), o.is("discovery.k8s.io", "EndpointSlice"), o.is("events.k8s.io", "Event"), o.is("coordination.k8s.io", "Lease"):
		return "a cluster makes it by itself"
	case len(mapsAt(o.Object, "metadata", "ownerReferences")) > 0 && (o.is("", "Pod") || o.is("apps", "ReplicaSet", "ControllerRevision") || o.is("batch", "Job")):
		return "its owner makes it"
	case systemNamespace.MatchString(o.GetNamespace()),
		o.is("", "Namespace") && (name == "default" || systemNamespace.MatchString(name)),
		o.is("", "Service") && name == "kubernetes",
		o.is("", "ConfigMap") && name == "kube-root-ca.crt",
		o.is("", "ServiceAccount") && name == "default",
		o.is("", "Secret") && o.text("type") == "kubernetes.io/service-account-token",
		o.is("apiextensions.k8s.io", "CustomResourceDefinition") && strings.HasSuffix(name, ".karmada.io"):
		return "it belongs to the installation"
	case o.is("config.karmada.io", "ResourceInterpreterCustomization"):
		return "Karmada would execute its Lua; read it, and add it to the scenario yourself"
	case alone(o).CheckUntrusted() != nil:
		return "it could make a component dial an address other than loopback"
	}
	return ""
}

// clean takes from a dump what its cluster had put there.
func clean(o *Object) {
	eachMap(o.Object, func(m fields) { maps.DeleteFunc(m, func(_ string, value any) bool { return value == nil }) })
	delete(o.Object, "status")
	metadata, spec := mapAt(o.Object, "metadata"), mapAt(o.Object, "spec")
	// Finalizers go too: no controller that would remove one runs here.
	remove(metadata, "uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
		"deletionGracePeriodSeconds", "managedFields", "selfLink", "ownerReferences", "finalizers", "generateName")
	removeSystemKeys(metadata, "labels")
	removeSystemKeys(metadata, "annotations")
	switch {
	case o.is("", "Service"):
		if text(spec, "clusterIP") != "None" {
			remove(spec, "clusterIP")
		}
		remove(spec, "clusterIPs", "ipFamilies", "ipFamilyPolicy", "healthCheckNodePort")
	case o.is("batch", "Job") && valueAt(spec, "manualSelector") != true:
		remove(spec, "selector")
		removeSystemKeys(mapAt(spec, "template", "metadata"), "labels")
	case o.is("", "Pod"):
		remove(spec, "nodeName", "priority")
	case o.is("", "PersistentVolumeClaim"):
		remove(spec, "volumeName")
	case o.is("", "ServiceAccount"):
		remove(o.Object, "secrets")
	case o.is("", "Namespace"):
		remove(o.Object, "spec")
	}
}

func remove(from fields, keys ...string) {
	for _, key := range keys {
		delete(from, key)
	}
}

func removeSystemKeys(metadata fields, field string) {
	entries := mapAt(metadata, field)
	maps.DeleteFunc(entries, func(key string, _ any) bool { return systemKey.MatchString(key) && !slices.Contains(usersKeys, key) })
	if entries != nil && len(entries) == 0 {
		delete(metadata, field)
	}
}
