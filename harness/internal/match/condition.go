package match

import (
	"errors"

	"github.com/fedrig/fedrig/internal/celexpr"
)

// Cond is an assert's compiled cel.
type Cond struct{ program *celexpr.Program }

// Condition compiles a CEL expression over objects, clusters and saved.
func Condition(expr string) (*Cond, error) {
	program, err := celexpr.Condition(expr)
	if err != nil {
		return nil, err
	}
	return &Cond{program}, nil
}

// Holds evaluates the condition. An error, such as a missing key, may pass once the objects change.
func (c *Cond) Holds(objects []map[string]any, clusters, saved map[string][]map[string]any) (bool, error) {
	result, err := c.program.Eval(map[string]any{"objects": objects, "clusters": clusters, "saved": saved})
	if err != nil {
		return false, err
	}
	holds, ok := result.(bool)
	if !ok {
		return false, errors.New("the expression must give true or false")
	}
	return holds, nil
}
