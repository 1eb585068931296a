package match

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	mostDifferences = 6
	longestValue    = 100
	// Being the object or the item that was meant counts for more than any other field.
	identityWeight = 10
)

// Nearest names the object that comes closest to a pattern, and lists how it differs. The values in
// a Secret are never shown, wherever the Secret lies.
func Nearest(pattern map[string]any, objects []map[string]any, exact []string) string {
	if len(objects) == 0 {
		return fmt.Sprintf("there is no %s", printable((&unstructured.Unstructured{Object: pattern}).GetKind()))
	}
	var name string
	var least []difference
	for i, object := range objects {
		found := differences(pattern, object, spot{place: root(exact)})
		if by := weight(found) - weight(least); i == 0 || by < 0 || by == 0 && describe(object) < name {
			name, least = describe(object), found
		}
	}
	if len(least) == 0 {
		return name + " matches"
	}
	lines := []string{name + " differs:"}
	if len(objects) > 1 {
		lines[0] = fmt.Sprintf("the nearest of %d, %s, differs:", len(objects), name)
	}
	for _, d := range least[:min(len(least), mostDifferences)] {
		lines = append(lines, "  "+printable(d.path)+": "+d.text)
	}
	if more := len(least) - mostDifferences; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func describe(object map[string]any) string {
	u := unstructured.Unstructured{Object: object}
	return printable(strings.TrimSpace(u.GetKind() + " " + strings.TrimPrefix(u.GetNamespace()+"/"+u.GetName(), "/")))
}

// printable escapes the control characters in text.
func printable(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

type difference struct {
	path, text string
	identity   bool
}

func weight(found []difference) int {
	total := 0
	for _, d := range found {
		total++
		if d.identity {
			total += identityWeight
		}
	}
	return total
}

// spot is a place with what it takes to describe it.
type spot struct {
	place
	path   string
	secret bool
}

func (s spot) under(at place, segment string) spot {
	return spot{place: at, path: s.path + "/" + escapePointer.Replace(segment), secret: s.secret}
}

func (s spot) differs(format string, args ...any) []difference {
	identity := slices.Contains([]string{"name", "namespace", "kind", "type", "clusterName"}, s.key)
	return []difference{{path: s.path, text: fmt.Sprintf(format, args...), identity: identity}}
}

// show never spells out a map or a list, which could hold a Secret.
func (s spot) show(value any) string {
	switch value := value.(type) {
	case nil:
		return "nothing"
	case map[string]any:
		return "a map"
	case []any:
		return fmt.Sprintf("a list of %d", len(value))
	}
	text, isText := value.(string)
	switch {
	case s.secret:
		return "(hidden)"
	case !isText:
		return fmt.Sprint(value)
	case len(text) > longestValue:
		return strconv.Quote(strings.ToValidUTF8(text[:longestValue], "")) + "..."
	}
	return strconv.Quote(text)
}

func differences(want, got any, at spot) []difference {
	if matches(want, got, at.place) {
		return nil
	}
	switch want := want.(type) {
	case map[string]any:
		if fields, isMap := got.(map[string]any); isMap || got == nil && len(want) > 0 {
			return mapDifferences(want, fields, at)
		}
	case []any:
		if elements, isList := got.([]any); isList || got == nil {
			return listDifferences(want, elements, at)
		}
	}
	return at.differs("want %s, found %s", at.show(want), at.show(got))
}

func mapDifferences(want, got map[string]any, at spot) []difference {
	var found []difference
	for _, key := range slices.Sorted(maps.Keys(want)) {
		next := at.under(at.field(key), key)
		next.secret = next.secret || mayBeSecret(key, want, got)
		found = append(found, differences(want[key], got[key], next)...)
	}
	for _, key := range at.furtherKeys(want, got) {
		found = append(found, at.differs("has the further key %q", key)...)
	}
	return found
}

// mayBeSecret errs on the side of hiding: a pattern for a Work's manifest need not name its kind.
func mayBeSecret(key string, want, got map[string]any) bool {
	switch key {
	case "data", "stringData":
		return want["kind"] == "Secret" || got["kind"] != "ConfigMap"
	case "value": // of a patch or an override
		return slices.ContainsFunc([]any{want["path"], got["path"]}, func(value any) bool {
			path, _ := value.(string)
			return strings.HasPrefix(path, "/data") || strings.HasPrefix(path, "/stringData")
		})
	}
	return strings.HasSuffix(key, "/last-applied-configuration") || strings.HasSuffix(key, "-overrides")
}

func listDifferences(items, elements []any, at spot) []difference {
	var found []difference
	elementOf := assign(items, elements, at.place)
	free := slices.Repeat([]bool{true}, len(elements))
	for _, j := range elementOf {
		if j != unassigned {
			free[j] = false
		}
	}
	for i, item := range items {
		if elementOf[i] != unassigned {
			continue
		}
		nearest, least := unassigned, at.differs("lacks %s; it has %s", at.element(item), at.elements(elements))
		for j, element := range elements {
			if !free[j] || isScalar(item) {
				continue
			}
			segment := append(listKeys(element), strconv.Itoa(j))[0]
			if at.secret {
				segment = strconv.Itoa(j)
			}
			d := differences(item, element, at.under(at.item(items, i, j, element), segment))
			if nearest == unassigned || weight(d) < weight(least) {
				nearest, least = j, d
			}
		}
		if nearest != unassigned {
			free[nearest] = false
		}
		found = append(found, least...)
	}
	for j, element := range elements {
		if free[j] && at.closed(items) {
			found = append(found, at.differs("also has %s", at.element(element))...)
		}
	}
	return found
}

func (s spot) element(element any) string {
	if isScalar(element) {
		return s.show(element)
	}
	if keys := listKeys(element); len(keys) > 0 {
		return "the item " + s.show(keys[0])
	}
	return "an item"
}

func (s spot) elements(elements []any) string {
	if len(elements) == 0 {
		return "none"
	}
	if len(elements) > mostDifferences || slices.ContainsFunc(elements, func(e any) bool { return !isScalar(e) }) {
		return fmt.Sprintf("%d in all", len(elements))
	}
	shown := make([]string, len(elements))
	for i, element := range elements {
		shown[i] = s.show(element)
	}
	return strings.Join(shown, ", ")
}
