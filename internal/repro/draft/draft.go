// Package draft makes a bug report's manifests fit to apply: it leaves out what a cluster derived,
// works out the federation, and adds what is plainly missing.
package draft

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fedrig/fedrig/internal/repro/paste"
	"github.com/fedrig/fedrig/internal/yamlfile"
	"github.com/fedrig/fedrig/scenarios"
)

// Object is a manifest to apply. If it was added, At is that of the object that called for it.
type Object struct {
	unstructured.Unstructured
	At yamlfile.Position
}

func (o *Object) String() string { return o.GetKind() + " " + o.GetName() }

// IsPolicy reports whether the object is one of Karmada's policies.
func (o *Object) IsPolicy() bool { return o.group() == policyGroup }

// IsKarmadas reports whether the object configures Karmada, as opposed to being propagated by it.
func (o *Object) IsKarmadas() bool { return strings.HasSuffix(o.group(), ".karmada.io") }

// Draft is a federation and what to apply to its control plane.
type Draft struct {
	Federation scenarios.Federation
	// Namespaces come first, then Objects: those that were added, then the report's in its order.
	Namespaces, Objects []*Object
	// Updates are later, different versions of Objects.
	Updates []*Object
	// Notes say what was worked out, added, changed and left out.
	Notes []string

	added int
}

// New drafts from a report, whose objects it alters. Its errors name a file and a line.
func New(report paste.Report) (*Draft, error) {
	d := &Draft{Notes: slices.Clone(report.Notes)}
	var pasted []*Object
	for _, manifest := range report.Manifests {
		pasted = append(pasted, &Object{unstructured.Unstructured{Object: manifest.Object}, manifest.At})
	}
	d.hideSecrets(pasted)
	d.findMembers(pasted)
	usable := d.leaveOut(pasted)
	var faults []error
	for _, o := range usable {
		clean(o)
		faults = append(faults, check(o))
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	d.sortOut(usable)
	if len(d.Objects) == 0 {
		return nil, fmt.Errorf("the report holds no workload, Service or policy to apply:\n%s", strings.Join(d.Notes, "\n"))
	}
	d.complete()
	d.labelMembers()
	d.findGates()
	return d, nil
}

func (d *Draft) note(o *Object, format string, args ...any) {
	d.Notes = append(d.Notes, o.At.String()+": "+fmt.Sprintf(format, args...))
}

// alone returns a scenario that applies only the object, so that the loader's checks can be asked.
func alone(o *Object) *scenarios.Scenario {
	step := scenarios.Step{Apply: &scenarios.Write{Objects: scenarios.Objects{Resources: []scenarios.Object{o.Object}}}}
	return &scenarios.Scenario{Metadata: scenarios.Metadata{Name: "draft"}, Spec: scenarios.Spec{Steps: []scenarios.Step{step}}}
}

func check(o *Object) error {
	text, err := alone(o).Marshal()
	if err == nil {
		_, err = scenarios.Parse("draft", text)
	}
	if fault, located := errors.AsType[*yamlfile.Error](err); located {
		return o.At.Errorf("%s: %s", o, fault.Cause)
	} else if err != nil {
		return o.At.Errorf("%s: %v", o, err)
	}
	return nil
}

// sortOut gives each object its namespace and its place in the draft.
func (d *Draft) sortOut(objects []*Object) {
	for _, o := range objects {
		if o.is("apiextensions.k8s.io", "CustomResourceDefinition") && d.crdOf(o.text("spec", "group"), o.text("spec", "names", "kind")) == nil {
			d.Federation.CRDs = append(d.Federation.CRDs, o.Object)
		}
	}
	namespace := commonNamespace(objects)
	latest := map[identity]*Object{}
	for _, o := range objects {
		if d.isClusterScoped(o) {
			o.SetNamespace("")
		} else if o.GetNamespace() == "" {
			o.SetNamespace(namespace)
		}
		switch earlier := latest[o.identity()]; {
		case o.is("apiextensions.k8s.io", "CustomResourceDefinition"):
		case earlier == nil && o.is("", "Namespace"):
			d.Namespaces = append(d.Namespaces, o)
		case earlier == nil:
			d.Objects = append(d.Objects, o)
		case !reflect.DeepEqual(earlier.Object, o.Object):
			d.note(o, "%s is also at %s, so this version is applied afterwards", o, earlier.At)
			d.Updates = append(d.Updates, o)
		}
		latest[o.identity()] = o
	}
}

// commonNamespace says where objects that name no namespace go: with the others if those are all
// in one, to the scenario's own ("") if none names any, and else where kubectl would put them.
func commonNamespace(objects []*Object) string {
	named := map[string]bool{}
	for _, o := range objects {
		named[o.GetNamespace()] = true
		for _, selector := range o.resourceSelectors() {
			named[text(selector, "namespace")] = true
		}
	}
	if delete(named, ""); len(named) > 1 {
		return "default"
	}
	for namespace := range named {
		return namespace
	}
	return ""
}
