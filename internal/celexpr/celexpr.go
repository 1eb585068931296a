// Package celexpr compiles and runs the CEL expressions of scenarios, within limits.
package celexpr

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
)

// The limits on one evaluation. The time limit backs up the cost limit, which some functions undercount.
const (
	costLimit = 5_000_000
	timeLimit = 10 * time.Second
	sizeLimit = 1_000_000
)

var (
	objectList   = cel.ListType(cel.DynType)
	conditionEnv = environment(
		cel.Variable("objects", objectList),
		cel.Variable("clusters", cel.MapType(cel.StringType, objectList)),
		cel.Variable("saved", cel.MapType(cel.StringType, objectList)),
	)
	responseEnv = environment(cel.Variable("request", cel.DynType))
)

func environment(variables ...cel.EnvOption) func() (*cel.Env, error) {
	return sync.OnceValues(func() (*cel.Env, error) {
		options := append(variables,
			cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
			ext.Strings(), ext.Lists(), ext.Math(), ext.Sets(), ext.Bindings(), ext.Encoders(), ext.TwoVarComprehensions())
		return cel.NewEnv(append(options, functions()...)...)
	})
}

// Program is a compiled expression. It is safe for concurrent use.
type Program struct{ program cel.Program }

// Condition compiles an assert's cel: true or false, over objects, clusters and saved.
func Condition(source string) (*Program, error) {
	return compile(conditionEnv, source, types.BoolKind, "true or false")
}

// Response compiles an interpreter's operation: a map, over request.
func Response(source string) (*Program, error) {
	return compile(responseEnv, source, types.MapKind, "a map")
}

func compile(newEnv func() (*cel.Env, error), source string, result types.Kind, described string) (*Program, error) {
	env, err := newEnv()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("%s (at %d:%d of the expression)", first.Message, first.Location.Line(), first.Location.Column()+1)
	}
	if kind := ast.OutputType().Kind(); kind != result && kind != types.DynKind {
		return nil, fmt.Errorf("the expression gives %s, and must give %s", ast.OutputType(), described)
	}
	program, err := env.Program(ast, cel.CostTracking(sizeCosts{}), cel.CostLimit(costLimit), cel.InterruptCheckFrequency(100))
	if err != nil {
		return nil, err
	}
	return &Program{program}, nil
}

// Eval returns the result in the form of an unstructured Kubernetes object.
func (p *Program) Eval(variables map[string]any) (any, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	result, _, err := p.program.ContextEval(ctx, variables)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("the expression ran past the limit of %s", timeLimit)
	}
	if err != nil {
		return nil, err
	}
	budget := sizeLimit
	return native(result, &budget)
}

func native(value ref.Val, budget *int) (any, error) {
	if *budget--; *budget < 0 {
		return nil, fmt.Errorf("the result has more than the limit of %d values", sizeLimit)
	}
	switch value := value.(type) {
	case types.Null:
		return nil, nil
	case types.Bool, types.Int, types.Double, types.String:
		return value.Value(), nil
	case types.Uint:
		return native(value.ConvertToType(types.IntType), budget)
	case types.Bytes:
		return base64.StdEncoding.EncodeToString(value), nil
	case types.Timestamp, types.Duration:
		return value.ConvertToType(types.StringType).Value(), nil
	case *types.Optional:
		if !value.HasValue() {
			return nil, nil
		}
		return native(value.GetValue(), budget)
	case traits.Mapper:
		return nativeMap(value, budget)
	case traits.Lister:
		items := []any{}
		for it := value.Iterator(); it.HasNext() == types.True; {
			item, err := native(it.Next(), budget)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	}
	return nil, fmt.Errorf("JSON cannot hold a value of type %s", value.Type().TypeName())
}

func nativeMap(value traits.Mapper, budget *int) (any, error) {
	fields := map[string]any{}
	for it := value.Iterator(); it.HasNext() == types.True; {
		key, ok := it.Next().(types.String)
		if !ok {
			return nil, errors.New("the keys of a map in the result must be strings")
		}
		field, err := native(value.Get(key), budget)
		if err != nil {
			return nil, err
		}
		fields[string(key)] = field
	}
	return fields, nil
}
