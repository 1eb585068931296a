package scenarios

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/fedrig/fedrig/internal/spelling"
	"github.com/fedrig/fedrig/internal/yamlfile"
)

const interpreterCallKind = "InterpreterCall"

// objects moves resource and file into Resources, and returns the nodes of the objects.
func (c stepChecker) objects(o *Objects, owner any) []*yamlfile.Node {
	c.clusters(&o.Cluster, controlPlane)
	faults := len(c.faults)
	var nodes []*yamlfile.Node
	if o.Resource != nil {
		nodes = c.flatten([]*yamlfile.Node{c.nodes[&o.Resource]})
	}
	if len(o.Resources) > 0 {
		nodes = append(nodes, c.flatten(c.nodes[&o.Resources].Items)...)
	}
	if o.File != "" {
		nodes = append(nodes, c.readFile(c.nodes[&o.File])...)
	}
	if len(nodes) == 0 && len(c.faults) == faults {
		c.fail(c.at(owner), "the step needs an object, in resource, resources or file")
	}
	*o = Objects{Cluster: o.Cluster}
	return slices.DeleteFunc(nodes, func(node *yamlfile.Node) bool {
		o.Resources = append(o.Resources, node.Value().(Object))
		return !c.typed(node)
	})
}

// typed reports whether an object says what it is.
func (l *loader) typed(object *yamlfile.Node) bool {
	for _, key := range []string{"apiVersion", "kind"} {
		if object.TextAt(key) != "" {
			continue
		}
		for _, field := range object.Fields {
			if _, near := spelling.Nearest(field.Key, []string{key}); near && field.Key != key {
				return l.oneOf(field.At, "key", field.Key, key)
			}
		}
		l.fail(object.At, "the object needs %s", key)
		return false
	}
	if _, err := schema.ParseGroupVersion(object.TextAt("apiVersion")); err != nil {
		l.fail(object.Get("apiVersion").At, "invalid apiVersion %q", object.TextAt("apiVersion"))
		return false
	}
	return true
}

// builtinTypes has the Go type of each of Kubernetes' own objects, by apiVersion and kind.
var builtinTypes = sync.OnceValue(func() map[string]map[string]reflect.Type {
	types := map[string]map[string]reflect.Type{}
	for gvk, t := range scheme.Scheme.AllKnownTypes() {
		if _, isObject := t.FieldByName("ObjectMeta"); isObject {
			version := gvk.GroupVersion().String()
			if types[version] == nil {
				types[version] = map[string]reflect.Type{}
			}
			types[version][gvk.Kind] = t
		}
	}
	return types
})

var builtinKindsByGroup = sync.OnceValue(func() map[string][]string {
	kinds := map[string][]string{}
	for version, types := range builtinTypes() {
		kinds[groupOf(version)] = slices.AppendSeq(kinds[groupOf(version)], maps.Keys(types))
	}
	for group, names := range kinds {
		slices.Sort(names)
		kinds[group] = slices.Compact(names)
	}
	return kinds
})

func groupOf(apiVersion string) string {
	return schema.FromAPIVersionAndKind(apiVersion, "").Group
}

// builtinObject checks the kind and the fields of an object, or of a pattern, in one of Kubernetes'
// own groups. The others are checked against a running cluster.
func (l *loader) builtinObject(object *yamlfile.Node) {
	version, kind := object.TextAt("apiVersion"), object.TextAt("kind")
	if t, known := builtinTypes()[version][kind]; known {
		l.fields(object, t, kind)
		return
	}
	// The group of a custom resource always has a dot.
	group := groupOf(version)
	if version == apiVersion || strings.Contains(group, ".") && builtinKindsByGroup()[group] == nil {
		return
	}
	var homes []string
	for home, types := range builtinTypes() {
		if types[kind] != nil {
			homes = append(homes, home)
		}
	}
	slices.Sort(homes)
	switch types := builtinTypes()[version]; {
	case len(homes) > 0:
		l.fail(object.Get("apiVersion").At, "there is no %s in %q; it is in %s", kind, version, homes[0])
	case types != nil:
		l.fail(object.Get("kind").At, "unknown kind %q in %s%s", kind, version, spelling.Hint(kind, slices.Collect(maps.Keys(types))))
	default:
		l.oneOf(object.Get("apiVersion").At, "apiVersion", version, append(slices.Collect(maps.Keys(builtinTypes())), apiVersion)...)
	}
}

func (l *loader) fields(node *yamlfile.Node, t reflect.Type, path string) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	// Quantities, times and raw extensions have forms of their own.
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return
	}
	switch {
	case t.Kind() == reflect.Struct:
		if !l.is(node, yamlfile.Map, path) {
			return
		}
		known := jsonFields(t)
		for _, field := range node.Fields {
			if fieldType, ok := known[field.Key]; ok {
				l.fields(field.Value, fieldType, path+"."+field.Key)
			} else {
				l.fail(field.At, "unknown field %q in %s%s", field.Key, path, spelling.Hint(field.Key, slices.Collect(maps.Keys(known))))
			}
		}
	case t.Kind() == reflect.Map:
		if l.is(node, yamlfile.Map, path) {
			for _, field := range node.Fields {
				l.fields(field.Value, t.Elem(), "a value of "+path)
			}
		}
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		if l.is(node, yamlfile.List, path) {
			for _, item := range node.Items {
				l.fields(item, t.Elem(), path+"[]")
			}
		}
	case l.is(node, yamlfile.Scalar, path):
		// Unquoted, status: True is a boolean, and a pattern with it would never match.
		if _, isText := node.Scalar.(string); !isText && t.Kind() == reflect.String {
			l.fail(node.At, "%s is text, so this value needs quotes", path)
		}
	}
}

func jsonFields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(fields, jsonFields(field.Type))
		case name != "" && name != "-":
			fields[name] = field.Type
		}
	}
	return fields
}
