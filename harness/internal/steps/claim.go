package steps

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fedrig/fedrig/harness/internal/match"
	"github.com/fedrig/fedrig/scenarios"
)

// claim is one pattern of an assert, with what has been seen of it.
type claim struct {
	*scenarios.Assert
	pattern   scenarios.Object
	condition *match.Cond
	saved     map[string][]scenarios.Object
	clusters  []string
	views     map[string]*view
}

// view is what a claim covers in one cluster, by name.
type view struct {
	objects, matches map[string]scenarios.Object
	err              error
}

func (c *claim) take(s sighting) {
	v := c.views[s.cluster]
	if v == nil || s.whole {
		v = &view{objects: map[string]scenarios.Object{}, matches: map[string]scenarios.Object{}}
		c.views[s.cluster] = v
	}
	v.err = s.err
	for _, object := range s.objects {
		name := (&unstructured.Unstructured{Object: object}).GetName()
		delete(v.objects, name)
		delete(v.matches, name)
		if !s.gone {
			v.objects[name] = object
			if match.Matches(c.pattern, object, c.Exact) {
				v.matches[name] = object
			}
		}
	}
}

func (c *claim) holdsIn(cluster string) bool {
	switch v := c.views[cluster]; {
	case v == nil || v.err != nil:
		return false
	case c.Count != nil:
		return len(v.matches) == *c.Count
	default:
		return len(v.matches) > 0 || c.condition != nil
	}
}

func (c *claim) holds() bool {
	for _, cluster := range c.clusters {
		if !c.holdsIn(cluster) {
			return false
		}
	}
	holds, _ := c.conditionHolds()
	return holds
}

func (c *claim) conditionHolds() (bool, error) {
	if c.condition == nil {
		return true, nil
	}
	all, byCluster := c.matches()
	return c.condition.Holds(all, byCluster, c.saved)
}

// matches returns the matching objects, in the order of the clusters and then by name.
func (c *claim) matches() (all []scenarios.Object, byCluster map[string][]scenarios.Object) {
	byCluster = map[string][]scenarios.Object{}
	for _, cluster := range c.clusters {
		if v := c.views[cluster]; v != nil {
			byCluster[cluster] = inOrder(v.matches)
			all = append(all, byCluster[cluster]...)
		}
	}
	return all, byCluster
}

// explain says why the claim does not hold.
func (c *claim) explain() string {
	var reasons []string
	for _, cluster := range c.clusters {
		if !c.holdsIn(cluster) {
			reasons = append(reasons, "in "+cluster+", "+c.explainIn(cluster))
		}
	}
	if len(reasons) > 0 {
		return strings.Join(reasons[:min(len(reasons), 3)], "\n")
	}
	reason := "cel is false"
	if _, err := c.conditionHolds(); err != nil {
		reason = "cel failed (" + err.Error() + ")"
	}
	reason += ": " + strings.TrimSpace(c.CEL)
	for _, cluster := range c.clusters {
		if v := c.views[cluster]; len(v.matches) > 0 {
			reason += "\nin " + cluster + " the matches are " + names(v.matches)
		} else {
			reason += "\nin " + cluster + ", " + c.explainIn(cluster)
		}
	}
	return reason
}

func (c *claim) explainIn(cluster string) string {
	v, what := c.views[cluster], c.pattern["kind"]
	if name := (&unstructured.Unstructured{Object: c.pattern}).GetName(); name != "" {
		what = fmt.Sprint(what, " ", name)
	}
	switch {
	case v == nil:
		return "the API server did not answer"
	case v.err != nil:
		return v.err.Error()
	case len(v.objects) == 0:
		return fmt.Sprintf("there is no %s", what)
	}
	reason := fmt.Sprintf("no %s matches", what)
	if len(v.matches) > 0 {
		reason = fmt.Sprintf("%d of %s match (%s), not %d", len(v.matches), what, names(v.matches), *c.Count)
	}
	others := maps.Clone(v.objects)
	maps.DeleteFunc(others, func(name string, _ scenarios.Object) bool { return v.matches[name] != nil })
	if len(others) == 0 || c.Count != nil && len(v.matches) > *c.Count {
		return reason
	}
	return reason + "; " + match.Nearest(c.pattern, inOrder(others), c.Exact)
}

func inOrder(objects map[string]scenarios.Object) []scenarios.Object {
	ordered := make([]scenarios.Object, 0, len(objects))
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		ordered = append(ordered, objects[name])
	}
	return ordered
}

func names(objects map[string]scenarios.Object) string {
	all := slices.Sorted(maps.Keys(objects))
	if len(all) > 8 {
		all = append(all[:8], "...")
	}
	return strings.Join(all, ", ")
}
