package match

import (
	"regexp"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
)

func set(words ...string) map[string]bool {
	members := make(map[string]bool, len(words))
	for _, word := range words {
		members[word] = true
	}
	return members
}

// An unstructured object does not say which strings are quantities, so the names of fields decide.
var (
	textMaps   = set("labels", "annotations", "matchLabels", "selector", "nodeSelector", "data", "stringData", "binaryData")
	textFields = set("name", "namespace", "generateName", "key", "value", "values", "args", "command", "image")

	quantityMaps = set("requests", "limits", "hard", "used", "capacity", "allocatable", "allocated", "allocating",
		"allocatedResources", "overall", "overallUsed", "overhead", "podFixed", "resourceRequest", "usage",
		"min", "max", "default", "defaultRequest", "maxLimitRequestRatio")
	quantityFields = set("cpu", "memory", "storage", "sizeLimit", "divisor", "averageValue", "capacity", "min", "max")
	metricValues   = set("target", "current")

	// The bounds keep Kubernetes' parser from working for minutes on a string such as 1e-999999999.
	quantityForm = regexp.MustCompile(`^[+-]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:([numkMGTPE]|[KMGTPE]i)|[eE][+-]?\d{1,2})?$`)
)

func isScalar(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	}
	return true
}

func equalScalars(want, got any, at place) bool {
	if got == nil || !isScalar(got) {
		return false
	}
	if want == got {
		return true
	}
	wantText, wantsNumber := numberText(want)
	gotText, gotNumber := numberText(got)
	if wantsNumber && gotNumber {
		return wantText == gotText
	}
	known := quantityMaps[at.parent] || quantityFields[at.key] || at.key == "value" && metricValues[at.parent]
	if textMaps[at.parent] || textFields[at.key] && !known {
		return false
	}
	wantForm, gotForm := quantityForm.FindStringSubmatch(wantText), quantityForm.FindStringSubmatch(gotText)
	// Elsewhere, as in a custom resource, it takes a unit to show that a string is a quantity.
	if wantForm == nil || gotForm == nil || !known && wantForm[1]+gotForm[1] == "" {
		return false
	}
	a, errA := resource.ParseQuantity(wantText)
	b, errB := resource.ParseQuantity(gotText)
	return errA == nil && errB == nil && a.Cmp(b) == 0
}

// numberText returns a number in one spelling for all its types, and a string as it is.
func numberText(value any) (text string, isNumber bool) {
	switch value := value.(type) {
	case int:
		return strconv.Itoa(value), true
	case int32:
		return strconv.FormatInt(int64(value), 10), true
	case int64:
		return strconv.FormatInt(value, 10), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	case string:
		return value, false
	}
	return "", false
}
