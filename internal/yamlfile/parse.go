package yamlfile

import (
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Parse returns the documents of a YAML or JSON file, without the empty ones. Errors are of type *Error.
func Parse(name string, data []byte) ([]*Node, error) {
	text, err := Text(name, data)
	if err != nil {
		return nil, err
	}
	// The YAML library builds its whole tree before anything can be counted, so estimate first.
	if strings.Count(text, ",")+strings.Count(text, "- ")+strings.Count(text, ": ") > 2*MaxValues {
		return nil, Position{File: name}.Errorf("more than the limit of %d values", MaxValues)
	}
	b := &builder{file: name}
	parse := b.yamlDocuments
	if isJSON(text) {
		parse = b.jsonDocuments
	}
	documents, err := parse(text)
	return slices.DeleteFunc(documents, func(n *Node) bool { return n.Kind == Null }), err
}

// builder makes the nodes of one file, within the limits.
type builder struct {
	file         string
	values, text int
}

func (b *builder) spend(at Position, depth int, text string) error {
	b.values++
	b.text += len(text)
	switch {
	case depth > MaxDepth:
		return at.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	case b.values > MaxValues:
		return at.Errorf("more than the limit of %d values, with aliases expanded", MaxValues)
	case b.text > maxText:
		return at.Errorf("more than the limit of %d MiB of text, with aliases expanded", maxText>>20)
	}
	return nil
}

func (b *builder) yamlDocuments(text string) ([]*Node, error) {
	raw, err := decodeAll(text)
	if err != nil {
		return nil, b.syntaxError(text, err)
	}
	var documents []*Node
	for _, document := range raw {
		node, err := b.node(document, 0)
		if err != nil {
			return nil, err
		}
		documents = append(documents, node)
	}
	return documents, nil
}

func decodeAll(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document.Content...)
	}
}

var (
	libraryPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	noBreakSpace  = regexp.MustCompile(`^[ -]*([\w./-]+:)?\x{a0}`)
)

// syntaxError finds the line at fault. The library names the start of the enclosing block, or no
// line at all, so this looks for the shortest beginning of the file that fails in the same way.
func (b *builder) syntaxError(text string, err error) error {
	const worthSearching = 256 << 10
	at, cause := Position{b.file, 1}, err.Error()
	if prefix := libraryPrefix.FindStringSubmatch(cause); prefix != nil {
		cause = cause[len(prefix[0]):]
		if line, err := strconv.Atoi(prefix[1]); err == nil {
			at.Line = line
		}
	}
	lines := strings.SplitAfter(text, "\n")
	if len(text) <= worthSearching {
		at.Line = 1 + sort.Search(len(lines)-1, func(i int) bool {
			_, early := decodeAll(strings.Join(lines[:i+1], ""))
			return early != nil && early.Error() == err.Error()
		})
	}
	switch line := lines[min(at.Line, len(lines))-1]; {
	case strings.Contains(cause, "exceeded max depth"):
		return b.spend(at, MaxDepth+1, "")
	case strings.HasPrefix(strings.TrimLeft(line, " -"), "\t"):
		cause = "a tab in the indentation; YAML allows only spaces there"
	case strings.HasPrefix(line, "```"):
		cause = "a Markdown fence; remove the lines that start with ```"
	case strings.Contains(line, "${") && strings.Contains(cause, "expected ','"):
		cause += "; between brackets or braces, a value with ${...} needs quotes"
	default:
		// Such a space makes a key into text, which the library notices only further down.
		for i, earlier := range lines[:min(at.Line, len(lines))] {
			if noBreakSpace.MatchString(earlier) {
				at.Line, cause = i+1, "a no-break space where YAML needs a plain one"
				break
			}
		}
	}
	return at.Errorf("%s", cause)
}

func (b *builder) node(raw *yaml.Node, depth int) (*Node, error) {
	node := &Node{At: Position{b.file, raw.Line}}
	if err := b.spend(node.At, depth, raw.Value); err != nil {
		return nil, err
	}
	switch raw.Kind {
	case yaml.AliasNode:
		return b.node(raw.Alias, depth+1)
	case yaml.MappingNode:
		return node, b.fields(node, raw, depth)
	case yaml.SequenceNode:
		node.Kind = List
		for _, rawItem := range raw.Content {
			item, err := b.node(rawItem, depth+1)
			if err != nil {
				return nil, err
			}
			node.Items = append(node.Items, item)
		}
		return node, nil
	default:
		return node, scalar(node, raw)
	}
}

func (b *builder) fields(node *Node, raw *yaml.Node, depth int) error {
	node.Kind = Map
	seen := keys{}
	var merged []*Node
	for pair := range slices.Chunk(raw.Content, 2) {
		key, at := pair[0], Position{b.file, pair[0].Line}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if key.Kind != yaml.ScalarNode {
			return at.Errorf("a key must be a single value")
		}
		if err := b.spend(at, depth, key.Value); err != nil {
			return err
		}
		value, err := b.node(pair[1], depth+1)
		switch {
		case err != nil:
			return err
		case key.ShortTag() != "!!merge":
			if err := seen.add(node, Field{key.Value, at, value}); err != nil {
				return err
			}
		case value.Kind == List:
			merged = append(merged, value.Items...)
		default:
			merged = append(merged, value)
		}
	}
	for _, source := range merged {
		if source.Kind != Map {
			return node.At.Errorf("<< merges maps, and was given %s", source.Kind)
		}
		for _, field := range source.Fields {
			if _, taken := seen[field.Key]; !taken {
				seen[field.Key] = field.At.Line
				node.Fields = append(node.Fields, field)
			}
		}
	}
	return nil
}

// keys holds the line of each key of one map.
type keys map[string]int

func (k keys) add(node *Node, field Field) error {
	if first, taken := k[field.Key]; taken {
		return field.At.Errorf("duplicate key %q, first on line %d", field.Key, first)
	}
	k[field.Key] = field.At.Line
	node.Fields = append(node.Fields, field)
	return nil
}

// oldBooleans are those of YAML 1.1, which kubectl follows.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func scalar(node *Node, raw *yaml.Node) error {
	if raw.ShortTag() == "!!null" {
		return nil
	}
	node.Kind, node.Text, node.Scalar = Scalar, raw.Value, raw.Value
	if value, ok := oldBooleans[raw.Value]; ok && raw.Style == 0 {
		node.Scalar = value
		return nil
	}
	switch raw.ShortTag() {
	case "!!str", "!!timestamp", "!!merge":
		return nil
	case "!!bool", "!!int", "!!float", "!!binary":
	default:
		return node.At.Errorf("unknown tag %q; quote a value that starts with !", raw.Tag)
	}
	if err := raw.Decode(&node.Scalar); err != nil {
		return node.At.Errorf("the value is not a valid %s", raw.ShortTag())
	}
	switch value := node.Scalar.(type) {
	case int:
		node.Scalar = int64(value)
	case uint64:
		node.Scalar = float64(value)
	case float64:
		return setFloat(node, value)
	}
	return nil
}

func setFloat(node *Node, value float64) error {
	switch {
	case math.IsInf(value, 0) || math.IsNaN(value):
		return node.At.Errorf("%s is not a number that JSON can hold; quote it if it is text", node.Text)
	case value == math.Trunc(value) && math.Abs(value) < math.MaxInt64:
		node.Scalar = int64(value)
	default:
		node.Scalar = value
	}
	return nil
}

// NeedsQuotes reports whether text, written bare, would be read as anything but that text.
func NeedsQuotes(text string) bool {
	_, isBoolean := oldBooleans[text]
	return isBoolean || text == "<<" || (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag() != "!!str"
}
