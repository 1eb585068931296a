// Package yamlfile reads YAML and JSON as people save them, into trees that remember their lines.
package yamlfile

import "fmt"

// Position is a line of a file. Line 0 stands for the whole file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf returns an *Error at this position.
func (p Position) Errorf(format string, args ...any) error {
	return &Error{Position: p, Cause: fmt.Sprintf(format, args...)}
}

// Error is a fault in a user's file.
type Error struct {
	Position Position
	Cause    string
}

func (e *Error) Error() string { return e.Position.String() + ": " + e.Cause }

// Kind is the shape of a Node.
type Kind int

// The kinds.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"nothing", "a single value", "a list", "a map"}[k]
}

// Node is a value with its aliases and merge keys resolved.
type Node struct {
	At   Position
	Kind Kind
	// Scalar is a string, a bool, an int64 or a float64.
	Scalar any
	// Text is a scalar as it was spelt, without quotes: 1.10 keeps its zero.
	Text   string
	Items  []*Node
	Fields []Field
}

// Field is one entry of a map.
type Field struct {
	Key   string
	At    Position
	Value *Node
}

// Get returns the value under a path of map keys, or nil. The node may be nil.
func (n *Node) Get(path ...string) *Node {
	if n == nil || len(path) == 0 {
		return n
	}
	for _, field := range n.Fields {
		if field.Key == path[0] {
			return field.Value.Get(path[1:]...)
		}
	}
	return nil
}

// TextAt returns the text of the scalar under a path of map keys, or "".
func (n *Node) TextAt(path ...string) string {
	if found := n.Get(path...); found != nil {
		return found.Text
	}
	return ""
}

// Value returns the node in the form of an unstructured Kubernetes object.
func (n *Node) Value() any {
	switch n.Kind {
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return items
	case Map:
		fields := make(map[string]any, len(n.Fields))
		for _, field := range n.Fields {
			fields[field.Key] = field.Value.Value()
		}
		return fields
	default:
		return n.Scalar
	}
}
