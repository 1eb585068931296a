package draft

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes/scheme"
)

const (
	// image is never pulled by fake members, and is already on kind's nodes.
	image       = "registry.k8s.io/pause:3.10"
	maxReplicas = 10
)

// complete runs each pass over what the passes before it have added, too.
func (d *Draft) complete() {
	for _, o := range d.Updates {
		d.mend(o)
	}
	for _, pass := range []func(*Object){
		d.addCRD, d.mend, d.addExposedService, d.addSelectedServices, d.addPods, d.addSelectedDeployments,
		d.addAccount, d.addPolicy, d.addExportCRDPolicy, d.addNamespace,
	} {
		for _, o := range slices.Clone(d.Objects) {
			pass(o)
		}
	}
}

func (d *Draft) find(group, kind, namespace, name string) *Object {
	return d.first(func(o *Object) bool { return o.identity() == identity{group, kind, namespace, name} })
}

func (d *Draft) first(wanted func(*Object) bool) *Object {
	if i := slices.IndexFunc(d.Objects, wanted); i >= 0 {
		return d.Objects[i]
	}
	return nil
}

func newObject(cause *Object, apiVersion, kind, namespace, name string, spec fields) *Object {
	o := &Object{unstructured.Unstructured{Object: fields{"apiVersion": apiVersion, "kind": kind}}, cause.At}
	o.SetName(name)
	o.SetNamespace(namespace)
	if spec != nil {
		o.Object["spec"] = spec
	}
	return o
}

// add puts an object before the report's own, under a name that is free. Why completes the note.
func (d *Draft) add(o *Object, why string) {
	for d.find(o.group(), o.GetKind(), o.GetNamespace(), o.GetName()) != nil {
		o.SetName(o.GetName() + "-added")
	}
	d.Objects = slices.Insert(d.Objects, d.added, o)
	d.added++
	d.note(o, "added %s, %s", o, why)
}

func (d *Draft) addCRD(o *Object) {
	kind := o.GroupVersionKind()
	served := scheme.Scheme.IsGroupRegistered(kind.Group) || o.IsKarmadas() || kind.Group == exportGroup || kind.Group == "apiregistration.k8s.io"
	if served || d.crdOf(kind.Group, kind.Kind) != nil {
		return
	}
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	scope := "Namespaced"
	if d.isClusterScoped(o) {
		scope = "Cluster"
	}
	crd := newObject(o, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", resource.Resource+"."+kind.Group, fields{
		"group": kind.Group, "scope": scope, "names": fields{"kind": kind.Kind, "plural": resource.Resource},
		"versions": []any{fields{
			"name": kind.Version, "served": true, "storage": true, "subresources": fields{"status": fields{}},
			"schema": fields{"openAPIV3Schema": fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
		}},
	})
	if strings.HasSuffix(kind.Group, ".k8s.io") || strings.HasSuffix(kind.Group, ".kubernetes.io") {
		crd.SetAnnotations(map[string]string{"api-approved.kubernetes.io": "unapproved, a stand-in"})
	}
	d.Federation.CRDs = append(d.Federation.CRDs, crd.Object)
	d.note(o, "added %s, which takes any fields, for %s", crd, o)
}

// mend fills in what an abridged workload or Service cannot be without, and takes from a workload
// what would keep its pods from running here.
func (d *Draft) mend(o *Object) {
	fill := func(value any, path ...string) {
		have := valueAt(o.Object, path...)
		if list, isList := have.([]any); (have == nil || isList && len(list) == 0) && unstructured.SetNestedField(o.Object, value, path...) == nil {
			d.note(o, "filled in %s of %s", strings.Join(path, "."), o)
		}
	}
	if o.is("", "Service") && o.text("spec", "type") != "ExternalName" && o.text("spec", "clusterIP") != "None" {
		fill(defaultPorts(), "spec", "ports")
	}
	if o.isWorkload() {
		podLabels := labels.Merge(labelsAt(o.Object, "spec", "selector", "matchLabels"), labelsAt(o.pod(), "metadata", "labels"))
		if len(podLabels) == 0 {
			podLabels = appLabel(o.GetName())
		}
		fill(fields{"matchLabels": asFields(podLabels)}, "spec", "selector")
		fill(asFields(podLabels), "spec", "template", "metadata", "labels")
		fill(defaultContainers(), "spec", "template", "spec", "containers")
		if replicas, _ := valueAt(o.Object, "spec", "replicas").(int64); replicas > maxReplicas {
			mapAt(o.Object, "spec")["replicas"] = int64(maxReplicas)
			d.note(o, "lowered the replicas of %s from %d to %d", o, replicas, maxReplicas)
		}
	}
	podSpec := mapAt(o.pod(), "spec")
	for _, container := range mapsAt(podSpec, "containers") {
		container["image"] = cmp.Or(text(container, "image"), image)
	}
	for _, path := range [][]string{{"nodeSelector"}, {"affinity", "nodeAffinity"}, {"priorityClassName"}, {"runtimeClassName"}} {
		if valueAt(podSpec, path...) != nil {
			unstructured.RemoveNestedField(podSpec, path...)
			d.note(o, "removed %s from the pods of %s, since the members have nothing that it names", strings.Join(path, "."), o)
		}
	}
}

func defaultPorts() []any      { return []any{fields{"name": "http", "port": int64(80)}} }
func defaultContainers() []any { return []any{fields{"name": "app", "image": image}} }

func appLabel(name string) labels.Set {
	const longestValue = 63
	return labels.Set{"app": strings.TrimRight(name[:min(len(name), longestValue)], ".-")}
}

func (d *Draft) addExposedService(o *Object) {
	if o.is(networkingGroup, "MultiClusterService") || o.is(exportGroup, "ServiceExport", "ServiceImport") {
		d.addService(o, o.GetNamespace(), o.GetName())
	}
}

func (d *Draft) addSelectedServices(policy *Object) {
	for _, missing := range d.missingFrom(policy, "", "Service") {
		d.addService(policy, missing.namespace, missing.name)
	}
}

func (d *Draft) addSelectedDeployments(policy *Object) {
	for _, missing := range d.missingFrom(policy, "apps", "Deployment") {
		d.add(newDeployment(policy, missing.namespace, missing.name, appLabel(missing.name)), "which "+policy.String()+" selects")
	}
}

// missingFrom returns the objects of one kind that a policy selects by name, and the draft lacks.
func (d *Draft) missingFrom(policy *Object, group, kind string) []identity {
	var missing []identity
	for _, selector := range policy.resourceSelectors() {
		id := identity{group, kind, cmp.Or(text(selector, "namespace"), policy.GetNamespace(), commonNamespace(d.Objects)), text(selector, "name")}
		if text(selector, "kind") == kind && id.name != "" && d.find(group, kind, id.namespace, id.name) == nil &&
			!systemNamespace.MatchString(id.namespace) && !slices.Contains(missing, id) {
			missing = append(missing, id)
		}
	}
	return missing
}

// addService selects the pods of the workload of the same name, or else of any in the namespace.
func (d *Draft) addService(cause *Object, namespace, name string) {
	if d.find("", "Service", namespace, name) != nil {
		return
	}
	near := func(o *Object) bool { return o.isWorkload() && o.GetNamespace() == namespace }
	selector := appLabel(name)
	if workload := cmp.Or(d.first(func(o *Object) bool { return near(o) && o.GetName() == name }), d.first(near)); workload != nil {
		selector = labelsAt(workload.pod(), "metadata", "labels")
	}
	d.add(newObject(cause, "v1", "Service", namespace, name, fields{"selector": asFields(selector), "ports": defaultPorts()}), "which "+cause.String()+" names")
}

func (d *Draft) addPods(service *Object) {
	selector, namespace := labelsAt(service.Object, "spec", "selector"), service.GetNamespace()
	backs := func(o *Object) bool {
		return o.GetNamespace() == namespace && selector.AsSelectorPreValidated().Matches(labelsAt(o.pod(), "metadata", "labels"))
	}
	if !service.is("", "Service") || len(selector) == 0 || d.first(backs) != nil {
		return
	}
	// A Deployment that a policy names and the report lacks is very likely this one.
	name := service.GetName()
	for _, policy := range d.Objects {
		if missing := d.missingFrom(policy, "apps", "Deployment"); len(missing) > 0 && missing[0].namespace == namespace {
			name = missing[0].name
		}
	}
	d.add(newDeployment(service, namespace, name, selector), "to have pods behind "+service.String())
}

func newDeployment(cause *Object, namespace, name string, podLabels labels.Set) *Object {
	return newObject(cause, "apps/v1", "Deployment", namespace, name, fields{
		"replicas": int64(2),
		"selector": fields{"matchLabels": asFields(podLabels)},
		"template": fields{"metadata": fields{"labels": asFields(podLabels)}, "spec": fields{"containers": defaultContainers()}},
	})
}

func (d *Draft) addAccount(o *Object) {
	name := text(o.pod(), "spec", "serviceAccountName")
	if name != "" && name != "default" && d.find("", "ServiceAccount", o.GetNamespace(), name) == nil {
		d.add(newObject(o, "v1", "ServiceAccount", o.GetNamespace(), name, nil), "which the pods of "+o.String()+" run as")
	}
}

// addPolicy places a template that nothing else would bring to a member.
func (d *Draft) addPolicy(o *Object) {
	brings := func(other *Object) bool {
		return other.places(o) ||
			o.is("", "Service") && other.identity() == identity{networkingGroup, "MultiClusterService", o.GetNamespace(), o.GetName()} ||
			o.is("", "ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim") && valueAt(other.Object, "spec", "propagateDeps") == true
	}
	if !o.IsKarmadas() && d.first(brings) == nil {
		d.add(d.newPolicy(o), "to place "+o.String()+" on every member")
	}
}

// addExportCRDPolicy does what Karmada's guide has people do once: only the control plane has these CRDs.
func (d *Draft) addExportCRDPolicy(o *Object) {
	if !o.is(exportGroup, "ServiceExport", "ServiceImport") || d.crdOf(exportGroup, o.GetKind()) != nil {
		return
	}
	crd := newObject(o, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", strings.ToLower(o.GetKind())+"s."+exportGroup, nil)
	if d.first(func(policy *Object) bool { return policy.places(crd) }) == nil {
		d.add(d.newPolicy(crd), "to bring the kind "+o.GetKind()+" to every member")
	}
}

func (d *Draft) newPolicy(template *Object) *Object {
	const longestName = 50
	kind := "PropagationPolicy"
	if d.isClusterScoped(template) {
		kind = "ClusterPropagationPolicy"
	}
	name := unfitForAName.ReplaceAllString(strings.ToLower(template.GetName()+"-"+template.GetKind()), "-")
	return newObject(template, policyGroup+"/v1alpha1", kind, template.GetNamespace(), strings.Trim(name[:min(len(name), longestName)], "-"), fields{
		"resourceSelectors": []any{fields{"apiVersion": template.GetAPIVersion(), "kind": template.GetKind(), "name": template.GetName()}},
		"placement":         fields{"replicaScheduling": fields{"replicaSchedulingType": "Duplicated"}},
	})
}

// addNamespace lets a namespace reach the members before what is in it does.
func (d *Draft) addNamespace(o *Object) {
	name := o.GetNamespace()
	if name != "" && name != "default" && !slices.ContainsFunc(d.Namespaces, func(n *Object) bool { return n.GetName() == name }) {
		d.Namespaces = append(d.Namespaces, newObject(o, "v1", "Namespace", "", name, nil))
		d.note(o, "added Namespace %s", name)
	}
}
