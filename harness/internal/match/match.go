// Package match decides whether objects fit an assert's pattern and condition, and says why not.
package match

import "slices"

// Matches reports whether an object fits a pattern. Maps match as subsets and null means absent.
// Lists match as subsets in any order, each item its own element, and [] means empty or absent.
// At and under the fields named in exact, a list may have no further elements.
func Matches(pattern, object map[string]any, exact []string) bool {
	return matches(pattern, object, root(exact))
}

func matches(want, got any, at place) bool {
	switch want := want.(type) {
	case nil:
		return got == nil
	case map[string]any:
		fields, isMap := got.(map[string]any)
		if !isMap && (got != nil || !at.mayBeAbsent(want)) {
			return false
		}
		for key, value := range want {
			if !matches(value, fields[key], at.field(key)) {
				return false
			}
		}
		return len(at.furtherKeys(want, fields)) == 0
	case []any:
		elements, isList := got.([]any)
		if !isList && got != nil || len(elements) < len(want) || at.closed(want) && len(elements) > len(want) {
			return false
		}
		return !slices.Contains(assign(want, elements, at), unassigned)
	default:
		return equalScalars(want, got, at)
	}
}

const unassigned = -1

// assign gives as many items as possible an element of their own, and returns the index of each
// item's element. Taking the first that fits would not do: a loose item could take the only
// element that fits a strict one.
func assign(items, elements []any, at place) []int {
	fits := make([][]int, len(items))
	for i, item := range items {
		for j, element := range elements {
			if matches(item, element, at.item(items, i, j, element)) {
				fits[i] = append(fits[i], j)
			}
		}
	}
	elementOf := slices.Repeat([]int{unassigned}, len(items))
	itemOf := slices.Repeat([]int{unassigned}, len(elements))
	tried := make([]bool, len(elements))
	var seat func(item int) bool
	seat = func(item int) bool {
		for _, j := range fits[item] {
			if tried[j] {
				continue
			}
			tried[j] = true
			if itemOf[j] == unassigned || seat(itemOf[j]) {
				itemOf[j], elementOf[item] = item, j
				return true
			}
		}
		return false
	}
	for item := range items {
		clear(tried)
		seat(item)
	}
	return elementOf
}
