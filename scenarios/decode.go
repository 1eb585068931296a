package scenarios

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/fedrig/fedrig/internal/spelling"
	"github.com/fedrig/fedrig/internal/yamlfile"
)

// key is a struct's field as a file spells it.
type key struct {
	name     string
	index    []int
	required bool
}

func keysOf(t reflect.Type) []key {
	var keys []key
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			keys = append(keys, key{name: name, index: field.Index, required: options == ""})
		}
	}
	return keys
}

// decode fills target, which must be addressable, and notes where each value was written.
// The name is that of the nearest key, for errors.
func (l *loader) decode(node *yamlfile.Node, target reflect.Value, name string) {
	l.nodes[target.Addr().Interface()] = node
	if l.decodeShorthand(node, target.Addr().Interface(), name) {
		return
	}
	switch target.Kind() {
	case reflect.Pointer:
		// A verb with nothing after its colon has an empty body.
		if node.Kind != yamlfile.Null || target.Type().Elem().Kind() == reflect.Struct {
			target.Set(reflect.New(target.Type().Elem()))
			l.decode(node, target.Elem(), name)
		}
	case reflect.Struct:
		if node.Kind == yamlfile.Null || l.is(node, yamlfile.Map, name) {
			l.decodeStruct(node, target, name)
		}
	case reflect.Slice:
		if l.is(node, yamlfile.List, name) && len(node.Items) > 0 {
			target.Set(reflect.MakeSlice(target.Type(), len(node.Items), len(node.Items)))
			for i, item := range node.Items {
				if item.Kind == yamlfile.Null {
					l.fail(item.At, "%s has an empty item", name)
				}
				l.decode(item, target.Index(i), "an item of "+name)
			}
		}
	case reflect.Map:
		if l.is(node, yamlfile.Map, name) && len(node.Fields) > 0 {
			target.Set(reflect.MakeMap(target.Type()))
			for _, field := range node.Fields {
				value := reflect.New(target.Type().Elem()).Elem()
				l.decode(field.Value, value, fmt.Sprintf("%q", field.Key))
				target.SetMapIndex(reflect.ValueOf(field.Key), value)
			}
		}
	default:
		if l.is(node, yamlfile.Scalar, name) {
			l.decodeScalar(node, target, name)
		}
	}
}

// is reports whether the node is of a kind. Any other kind but null is a fault.
func (l *loader) is(node *yamlfile.Node, kind yamlfile.Kind, name string) bool {
	if node.Kind != kind && node.Kind != yamlfile.Null {
		l.fail(node.At, "%s must be %s, not %s", name, kind, node.Kind)
	}
	return node.Kind == kind
}

func (l *loader) decodeScalar(node *yamlfile.Node, target reflect.Value, name string) {
	switch target.Kind() {
	case reflect.Bool:
		value, ok := node.Scalar.(bool)
		if !ok {
			l.fail(node.At, "%s must be true or false, not %q", name, node.Text)
		}
		target.SetBool(value)
	case reflect.Int:
		value, ok := node.Scalar.(int64)
		if !ok {
			l.fail(node.At, "%s must be a whole number, not %q", name, node.Text)
		}
		target.SetInt(value)
	default:
		target.SetString(node.Text)
	}
}

func (l *loader) decodeStruct(node *yamlfile.Node, target reflect.Value, name string) {
	keys, faults := keysOf(target.Type()), len(l.faults)
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.name
	}
	for _, field := range node.Fields {
		i := slices.Index(names, field.Key)
		if i < 0 {
			l.fail(field.At, "unknown key %q in %s%s", field.Key, name, spelling.Hint(field.Key, names))
			continue
		}
		l.decode(field.Value, target.FieldByIndex(keys[i].index), field.Key)
	}
	if len(l.faults) > faults {
		return // a misspelt key would be reported again, as a missing one
	}
	for _, key := range keys {
		value := target.FieldByIndex(key.index)
		if key.required && (node.Get(key.name) == nil || value.IsZero() && value.Kind() != reflect.Int) {
			l.fail(node.At, "%s needs %s", name, key.name)
		}
	}
}

// decodeShorthand reads the values whose form in a file differs from their type's.
func (l *loader) decodeShorthand(node *yamlfile.Node, target any, name string) bool {
	switch target := target.(type) {
	case *Object:
		if l.is(node, yamlfile.Map, name) {
			*target = node.Value().(Object)
		}
	case *Duration:
		l.decodeDuration(node, target, name)
	case *Settle:
		switch {
		case node.Scalar == false:
			*target = SettleNever
		case node.Kind == yamlfile.Null, node.Kind == yamlfile.Map && len(node.Fields) == 0:
			*target = SettleNow
		case node.Scalar != true:
			l.fail(node.At, "settle must be {}, which is a step of its own, or false beside a verb")
		}
	case *Clusters:
		if node.Kind != yamlfile.Scalar {
			return false
		}
		*target = Clusters{node.Text}
	case *Nodes:
		if node.Kind == yamlfile.Null || len(node.Items) > 0 {
			return false
		}
		count, ok := node.Scalar.(int64)
		if !ok && node.Kind != yamlfile.List || count < 0 || count > maxNodes {
			l.fail(node.At, "nodes must be a list, or a count from 0 to the limit of %d", maxNodes)
		} else if l.spendNodes(node, int(count)) {
			*target = numberedNodes(int(count))
		}
	case *Taint:
		if node.Kind != yamlfile.Scalar {
			return false
		}
		pair, effect, _ := strings.Cut(node.Text, ":")
		target.Key, target.Value, _ = strings.Cut(pair, "=")
		target.Effect = effect
	case *[]Object:
		// These are read later, because an item may name a file.
		return name == "crds"
	default:
		return false
	}
	return true
}

// spendNodes keeps a short file from asking for millions of nodes.
func (l *loader) spendNodes(at *yamlfile.Node, count int) bool {
	if l.nodeCount += count; l.nodeCount > maxNodesInAll {
		l.fail(at.At, "the members have more nodes than the limit of %d in all", maxNodesInAll)
		return false
	}
	return true
}

func (l *loader) decodeDuration(node *yamlfile.Node, target *Duration, name string) {
	value, err := time.ParseDuration(node.Text)
	switch {
	case err != nil:
		l.fail(node.At, "%s must be a duration with a unit, such as 10s or 1m30s, not %q", name, node.Text)
	case value < 0 || value > maxDuration:
		l.fail(node.At, "%s must be from 0s to the limit of %s", name, maxDuration)
	}
	target.Duration = value
}

func numberedNodes(count int) Nodes {
	nodes := make(Nodes, count)
	for i := range nodes {
		nodes[i].Name = fmt.Sprintf("node-%d", i)
	}
	return nodes
}

func defaultMembers() []Member {
	return []Member{
		{Name: "member1", Nodes: numberedNodes(defaultNodes)},
		{Name: "member2", Nodes: numberedNodes(defaultNodes)},
	}
}
