package scenarios

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/fedrig/fedrig/internal/yamlfile"
)

// Marshal returns the scenario as YAML that needs no other file and loads as the same scenario.
func (s *Scenario) Marshal() ([]byte, error) {
	short := *s
	if reflect.DeepEqual(short.Spec.Federation.Members, defaultMembers()) {
		short.Spec.Federation.Members = nil
	}
	short.APIVersion, short.Kind = cmp.Or(s.APIVersion, apiVersion), cmp.Or(s.Kind, scenarioKind)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(encode(reflect.ValueOf(short))); err != nil {
		return nil, err
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func encode(value reflect.Value) *yaml.Node {
	if !value.IsValid() {
		return bare("null")
	}
	if node := encodeShorthand(value.Interface()); node != nil {
		return node
	}
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		return encode(value.Elem())
	case reflect.Struct:
		return encodeStruct(value)
	case reflect.Map:
		keys := value.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return compareKeys(a.String(), b.String()) })
		var pairs []*yaml.Node
		for _, key := range keys {
			pairs = append(pairs, text(key.String()), encode(value.MapIndex(key)))
		}
		return compact(&yaml.Node{Kind: yaml.MappingNode, Content: pairs})
	case reflect.Slice:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value.Seq2() {
			node.Content = append(node.Content, encode(item))
		}
		return compact(node)
	case reflect.String:
		return text(value.String())
	case reflect.Bool:
		return bare(strconv.FormatBool(value.Bool()))
	}
	switch {
	case value.CanInt():
		return bare(strconv.FormatInt(value.Int(), 10))
	case value.CanFloat():
		return bare(strconv.FormatFloat(value.Float(), 'g', -1, 64))
	case value.CanUint():
		return bare(strconv.FormatUint(value.Uint(), 10))
	}
	return &yaml.Node{Value: value.Type().String()} // a node of no kind, which the encoder refuses
}

func encodeShorthand(value any) *yaml.Node {
	switch value := value.(type) {
	case Duration:
		return bare(value.String())
	case Taint:
		return text(value.String())
	case Settle:
		if value == SettleNow {
			return &yaml.Node{Kind: yaml.MappingNode}
		}
		return bare(strconv.FormatBool(value == SettleAfter))
	case Clusters:
		if len(value) == 1 {
			return text(value[0])
		}
	case Nodes:
		if reflect.DeepEqual(value, numberedNodes(len(value))) {
			return bare(strconv.Itoa(len(value)))
		}
	}
	return nil
}

func encodeStruct(value reflect.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range keysOf(value.Type()) {
		name, field := key.name, value.FieldByIndex(key.index)
		nodes, isNodes := field.Interface().(Nodes)
		if field.IsZero() && !key.required || isNodes && reflect.DeepEqual(nodes, numberedNodes(defaultNodes)) {
			continue
		}
		if name == "resources" && field.Len() == 1 && value.FieldByName("Resource").IsZero() {
			name, field = "resource", field.Index(0)
		}
		node.Content = append(node.Content, bare(name), encode(field))
	}
	if value.Type() == reflect.TypeFor[Step]() {
		return node
	}
	return compact(node)
}

// leadingKeys come first in an object, as people write them. The rest follow by the alphabet.
var leadingKeys = []string{"apiVersion", "kind", "metadata", "name", "namespace", "op", "path"}

func compareKeys(a, b string) int {
	rank := func(key string) int {
		if i := slices.Index(leadingKeys, key); i >= 0 {
			return i
		}
		return len(leadingKeys)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

// compact puts a short list or map of scalars on one line.
func compact(node *yaml.Node) *yaml.Node {
	const widest = 60
	width := 0
	for _, child := range node.Content {
		if width += len(child.Value) + 2; width > widest || len(child.Content) > 0 || child.Style == yaml.LiteralStyle {
			return node
		}
	}
	node.Style = yaml.FlowStyle
	return node
}

func bare(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

func text(value string) *yaml.Node {
	node := bare(value)
	unusual := strings.ContainsFunc(value, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
	switch {
	// The encoder's block style loses white space at the start.
	case unusual || yamlfile.NeedsQuotes(value) || strings.TrimLeft(value, " \n") != value:
		node.Style = yaml.DoubleQuotedStyle
	case strings.Contains(value, "\n"):
		node.Style = yaml.LiteralStyle
	}
	return node
}
