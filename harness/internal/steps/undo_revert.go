package steps

import (
	"maps"
	"reflect"
	"slices"
)

// reverted returns current without the change from before to after. Whatever somebody else has
// changed since stays, down to a map's key and a list's item. Nil stands for absent.
func reverted(current, before, after any) any {
	switch {
	case reflect.DeepEqual(before, after):
		return current
	case reflect.DeepEqual(current, after):
		return before
	}
	switch current := current.(type) {
	case map[string]any:
		was, _ := before.(map[string]any)
		became, _ := after.(map[string]any)
		return revertedMap(current, was, became)
	case []any:
		was, _ := before.([]any)
		became, _ := after.([]any)
		return revertedList(current, was, became)
	}
	return current
}

func revertedMap(current, before, after map[string]any) map[string]any {
	result := maps.Clone(current)
	for _, key := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if result[key] = reverted(current[key], before[key], after[key]); result[key] == nil {
			delete(result, key)
		}
	}
	return result
}

func revertedList(current, before, after []any) []any {
	added, removed := without(after, before), without(before, after)
	result := without(current, added)
	// An item that the step rewrote, and somebody else rewrote again, would come back as a twin.
	if len(without(added, current)) > 0 {
		return result
	}
	return append(result, without(removed, result)...)
}

func without(list, items []any) []any {
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool {
		return slices.ContainsFunc(items, func(other any) bool { return reflect.DeepEqual(item, other) })
	})
}
