package yamlfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// isJSON reports whether text is a series of JSON values. JSON gets a reader of its own because
// YAML refuses some of it: surrogate pairs, long keys, and values with no --- between them.
func isJSON(text string) bool {
	if start := strings.TrimSpace(text); start == "" || start[0] != '{' && start[0] != '[' {
		return false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

type jsonReader struct {
	*builder
	decoder      *json.Decoder
	source       string
	offset, line int
}

func (b *builder) jsonDocuments(text string) ([]*Node, error) {
	r := &jsonReader{builder: b, decoder: json.NewDecoder(strings.NewReader(text)), source: text, line: 1}
	r.decoder.UseNumber()
	var documents []*Node
	for r.decoder.More() {
		document, err := r.value(0)
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

func (r *jsonReader) token() (json.Token, Position, error) {
	token, err := r.decoder.Token()
	end := int(r.decoder.InputOffset())
	r.line += strings.Count(r.source[r.offset:end], "\n")
	r.offset = end
	at := Position{r.file, r.line}
	if err != nil {
		return nil, at, at.Errorf("%v", err)
	}
	return token, at, nil
}

func (r *jsonReader) value(depth int) (*Node, error) {
	token, at, err := r.token()
	if err != nil {
		return nil, err
	}
	if err := r.spend(at, depth, ""); err != nil {
		return nil, err
	}
	node := &Node{At: at}
	switch token := token.(type) {
	case nil:
	case json.Delim:
		node.Kind = List
		if token == '{' {
			node.Kind = Map
		}
		return node, r.contents(node, depth)
	case json.Number:
		node.Kind, node.Text = Scalar, token.String()
		if node.Scalar, err = token.Int64(); err != nil {
			value, _ := token.Float64() // out of range gives an infinity, which setFloat refuses
			return node, setFloat(node, value)
		}
	default:
		node.Kind, node.Scalar, node.Text = Scalar, token, fmt.Sprint(token)
	}
	return node, nil
}

func (r *jsonReader) contents(node *Node, depth int) error {
	seen := keys{}
	for r.decoder.More() {
		first, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		if node.Kind == List {
			node.Items = append(node.Items, first)
			continue
		}
		value, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		if err := seen.add(node, Field{first.Text, first.At, value}); err != nil {
			return err
		}
	}
	_, _, err := r.token()
	return err
}
