package shrink

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fedrig/fedrig/harness/judge"
)

// guesses returns sets of parts that probably do not matter, the boldest first. A run costs a boot,
// so one right guess saves minutes, and a wrong one is found out like any other candidate.
// Number is that of the step at which the scenario failed.
func guesses(parts []part, goal Goal, number string) [][]part {
	where := func(unlikely func(part) bool) []part {
		return slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !unlikely(p) })
	}
	isLater := func(p part) bool { return number != "" && topOf(p.number) > topOf(number) }
	onlyLooks := func(p part) bool { return p.verb == "assert" || p.verb == "sleep" || p.verb == "settle" }
	safe := where(func(p part) bool { return isLater(p) || onlyLooks(p) })
	if goal.isStep() {
		return [][]part{safe, where(isLater)}
	}
	offTrail := where(func(p part) bool {
		switch {
		case isLater(p) || onlyLooks(p):
			return true
		case p.number == "" || topOf(p.number) == topOf(number):
			return false
		}
		return p.verb != "apply" && p.verb != "create" || !bearsOn(p.object, goal.finding)
	})
	return [][]part{offTrail, safe, where(isLater)}
}

func topOf(number string) int {
	top, _, _ := strings.Cut(number, ".")
	n, _ := strconv.Atoi(top)
	return n
}

// bearsOn reports whether an object is, by its name, on a finding's trail, or is a policy for one that is.
func bearsOn(object map[string]any, finding judge.Finding) bool {
	isOnTrail := func(name string) bool {
		return name == finding.Name || slices.ContainsFunc(finding.Trail, func(link judge.Link) bool { return link.Name == name })
	}
	selectors, _, _ := unstructured.NestedSlice(object, "spec", "resourceSelectors")
	return isOnTrail((&unstructured.Unstructured{Object: object}).GetName()) || slices.ContainsFunc(selectors, func(selector any) bool {
		fields, _ := selector.(map[string]any)
		name, _ := fields["name"].(string)
		return name == "" || isOnTrail(name)
	})
}
