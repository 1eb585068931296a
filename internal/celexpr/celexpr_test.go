package celexpr

import (
	"reflect"
	"strings"
	"testing"
)

func eval(t *testing.T, expression string) (any, error) {
	t.Helper()
	program, err := Response("{'v': " + expression + "}")
	if err != nil {
		t.Fatal(err)
	}
	return program.Eval(map[string]any{"request": map[string]any{"n": int64(3), "list": []any{int64(2), int64(1)}}})
}

func TestResultsAreUnstructured(t *testing.T) {
	for expression, want := range map[string]any{
		"request.list.sort()":                        []any{int64(1), int64(2)},
		"[request.list.sum(), [1, 0.5].sum()]":       []any{int64(3), 1.5},
		"request.?none.orValue(null)":                nil,
		"math.greatest(request.n, 2)":                int64(3),
		"lists.range(2).map(i, string(i)).join(':')": "0:1",
		"'aaa'.replace('a', 'b', 2).upperAscii()":    "BBA",
	} {
		if got, err := eval(t, expression); err != nil || !reflect.DeepEqual(got, map[string]any{"v": want}) {
			t.Errorf("%s gave %#v, %v", expression, got, err)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, expression := range []string{
		"lists.range(2000000)",
		"'aaaaaaaaaa'" + strings.Repeat(".replace('a', 'aaaaaaaaaa')", 6),
		"[lists.range(1000)]" + strings.Repeat(".map(l, l + l)", 14) + ".size()",
	} {
		if _, err := eval(t, expression); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s gave %v", expression, err)
		}
	}
}
