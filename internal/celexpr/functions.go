package celexpr

import (
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// functions adds sum, as in Kubernetes' CEL. It also rebinds the library's functions that can
// allocate without bound in one call, since a call's cost is counted only after it returns.
func functions() []cel.EnvOption {
	text, texts := cel.StringType, cel.ListType(cel.StringType)
	return []cel.EnvOption{
		cel.Function("sum", cel.MemberOverload("list_sum", []*cel.Type{objectList}, cel.DynType, cel.UnaryBinding(sum))),
		cel.Function("lists.range",
			cel.Overload("lists_range", []*cel.Type{cel.IntType}, cel.ListType(cel.IntType), cel.UnaryBinding(boundedRange))),
		cel.Function("replace",
			cel.MemberOverload("string_replace_string_string", []*cel.Type{text, text, text}, text, cel.FunctionBinding(boundedReplace)),
			cel.MemberOverload("string_replace_string_string_int", []*cel.Type{text, text, text, cel.IntType}, text, cel.FunctionBinding(boundedReplace))),
		cel.Function("join",
			cel.MemberOverload("list_join", []*cel.Type{texts}, text, cel.FunctionBinding(boundedJoin)),
			cel.MemberOverload("list_join_string", []*cel.Type{texts, text}, text, cel.FunctionBinding(boundedJoin))),
	}
}

func tooLarge(function string) ref.Val {
	return types.NewErr("the result of %s is larger than the limit of %d", function, sizeLimit)
}

func sum(list ref.Val) ref.Val {
	var total ref.Val = types.IntZero
	for it := list.(traits.Lister).Iterator(); it.HasNext() == types.True && !types.IsError(total); {
		item := it.Next()
		if item.Type() != types.IntType && item.Type() != types.DoubleType {
			return types.NewErr("sum takes numbers, and was given %s", item.Type().TypeName())
		}
		if item.Type() != total.Type() {
			item, total = item.ConvertToType(types.DoubleType), total.ConvertToType(types.DoubleType)
		}
		total = total.(traits.Adder).Add(item)
	}
	return total
}

func boundedRange(length ref.Val) ref.Val {
	n := length.(types.Int)
	if n > sizeLimit {
		return tooLarge("lists.range")
	}
	numbers := make([]int64, max(n, 0))
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return types.DefaultTypeAdapter.NativeToValue(numbers)
}

func boundedReplace(args ...ref.Val) ref.Val {
	text, from, to := string(args[0].(types.String)), string(args[1].(types.String)), string(args[2].(types.String))
	count := strings.Count(text, from)
	if len(args) == 4 && args[3].(types.Int) >= 0 {
		count = min(count, int(args[3].(types.Int)))
	}
	if len(text)+count*(len(to)-len(from)) > sizeLimit {
		return tooLarge("replace")
	}
	return types.String(strings.Replace(text, from, to, count))
}

func boundedJoin(args ...ref.Val) ref.Val {
	var separator types.String
	if len(args) == 2 {
		separator = args[1].(types.String)
	}
	var parts []string
	length := 0
	for it := args[0].(traits.Lister).Iterator(); it.HasNext() == types.True; {
		part, ok := it.Next().(types.String)
		if !ok {
			return types.NewErr("join takes a list of strings")
		}
		if length += len(part) + len(separator); length > sizeLimit {
			return tooLarge("join")
		}
		parts = append(parts, string(part))
	}
	return types.String(strings.Join(parts, string(separator)))
}

// sizeCosts charges for the length of lists that the library handles for a flat price.
type sizeCosts struct{}

func (sizeCosts) CallCost(_, overload string, args []ref.Val, _ ref.Val) *uint64 {
	if overload != overloads.AddList && overload != "list_sum" {
		return nil
	}
	list, ok := args[len(args)-1].(traits.Lister)
	if !ok {
		return nil
	}
	return new(1 + uint64(list.Size().(types.Int)))
}
