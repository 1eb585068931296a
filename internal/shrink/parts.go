package shrink

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fedrig/fedrig/internal/repro/clusterref"
	"github.com/fedrig/fedrig/scenarios"
)

// part is something that can be dropped: a step, one object of a step, a member, a CRD, a component
// or an interpreter. A step goes with its last object, and a block with its last step.
type part struct {
	// id is unique, and says what it is.
	id string
	// number is its step's, such as 2.1.
	number, verb string
	object       scenarios.Object
	member       string
}

func partsOf(s *scenarios.Scenario) []part {
	var parts []part
	_, _ = prune(s, func(p part) bool {
		parts = append(parts, p)
		return false
	})
	return parts
}

// prune returns a copy without the parts that drop names. The error says that this is no valid scenario.
func prune(s *scenarios.Scenario, drop func(part) bool) (*scenarios.Scenario, error) {
	s, err := reload(s)
	if err != nil {
		return nil, err
	}
	p := pruner{drop: drop, gone: map[string]bool{}}
	f := &s.Spec.Federation
	f.Members = slices.DeleteFunc(f.Members, func(m scenarios.Member) bool {
		p.gone[m.Name] = drop(part{id: "the member " + m.Name, member: m.Name})
		return p.gone[m.Name]
	})
	f.CRDs = slices.DeleteFunc(f.CRDs, func(crd scenarios.Object) bool { return drop(part{id: titleOf(crd), object: crd}) })
	f.Components = slices.DeleteFunc(f.Components, func(name string) bool { return drop(part{id: name}) })
	s.Spec.Interpreters = slices.DeleteFunc(s.Spec.Interpreters, func(i scenarios.Interpreter) bool {
		return drop(part{id: fmt.Sprintf("the interpreter for %s %s", i.APIVersion, i.Kind)})
	})
	ofGoneMember := func(component string, _ []string) bool { return p.isGone(component) }
	maps.DeleteFunc(f.Args, ofGoneMember)
	for _, override := range f.Overrides {
		maps.DeleteFunc(override.Args, ofGoneMember)
	}
	if s.Spec.Steps = p.steps(s.Spec.Steps, ""); len(f.Members) == 0 || len(s.Spec.Steps) == 0 {
		return nil, fmt.Errorf("nothing is left")
	}
	return reload(s)
}

// reload copies a scenario by way of its text, which also checks it.
func reload(s *scenarios.Scenario) (*scenarios.Scenario, error) {
	text, err := s.Marshal()
	if err != nil {
		return nil, err
	}
	loaded, err := scenarios.Parse("scenario.yaml", text)
	if err != nil {
		return nil, err
	}
	loaded.Path = s.Path // where its scripts run
	return loaded, nil
}

type pruner struct {
	drop func(part) bool
	// gone holds the members that are dropped.
	gone map[string]bool
}

func (p pruner) steps(steps []scenarios.Step, prefix string) []scenarios.Step {
	var kept []scenarios.Step
	for i, step := range steps {
		if p.keeps(&step, fmt.Sprint(prefix, i+1)) && p.retarget(&step) {
			kept = append(kept, step)
		}
	}
	return kept
}

func (p pruner) keeps(step *scenarios.Step, number string) bool {
	whole := part{id: fmt.Sprintf("step %s (%s)", number, step.Verb()), number: number, verb: step.Verb()}
	if inner := stepsIn(step); inner != nil {
		standsAlone := len(*inner) == 0 || step.Quiet != nil && step.Quiet.For.Duration > 0
		if *inner = p.steps(*inner, number+"."); !standsAlone {
			return len(*inner) > 0
		}
	}
	objects := objectsOf(step)
	if objects == nil {
		return !p.drop(whole)
	}
	seen := map[string]int{}
	objects.Resources = slices.DeleteFunc(objects.Resources, func(object scenarios.Object) bool {
		one, title := whole, titleOf(object)
		if seen[title]++; seen[title] > 1 {
			title = fmt.Sprintf("%s #%d", title, seen[title])
		}
		one.id, one.object = title+" in "+whole.id, object
		clusterref.Rewrite(object, func(name string) string {
			if p.gone[name] {
				return ""
			}
			return name
		})
		return p.drop(one)
	})
	return len(objects.Resources) > 0
}

// retarget takes dropped members out of a step, and reports whether it still has anything to act on.
func (p pruner) retarget(step *scenarios.Step) bool {
	targets := []string{step.Join, step.Unjoin, step.Disconnect, step.Reconnect, step.Stop, step.Start, step.Restart}
	clusters := new(scenarios.Clusters)
	switch objects := objectsOf(step); {
	case objects != nil:
		clusters = &objects.Cluster
	case step.Node != nil:
		clusters = &step.Node.Cluster
	case step.Pod != nil:
		clusters = &step.Pod.Cluster
	case step.Quiet != nil:
		clusters = &step.Quiet.Cluster
	case step.Member != nil:
		targets = append(targets, step.Member.Name)
	}
	had := len(*clusters)
	*clusters = slices.DeleteFunc(*clusters, p.isGone)
	return !slices.ContainsFunc(targets, p.isGone) && (had == 0 || len(*clusters) > 0)
}

// isGone takes a member's name, or MEMBER/COMPONENT.
func (p pruner) isGone(name string) bool {
	member, _, _ := strings.Cut(name, "/")
	return p.gone[member]
}

func stepsIn(step *scenarios.Step) *[]scenarios.Step {
	switch {
	case step.Quiet != nil:
		return &step.Quiet.Steps
	case step.Repeat != nil:
		return &step.Repeat.Steps
	}
	return nil
}

func objectsOf(step *scenarios.Step) *scenarios.Objects {
	for _, write := range []*scenarios.Write{step.Apply, step.Create, step.Replace} {
		if write != nil {
			return &write.Objects
		}
	}
	switch {
	case step.Patch != nil:
		return &step.Patch.Objects
	case step.Delete != nil:
		return &step.Delete.Objects
	case step.Assert != nil:
		return &step.Assert.Objects
	}
	return nil
}

func titleOf(object scenarios.Object) string {
	u := unstructured.Unstructured{Object: object}
	return strings.TrimSpace(u.GetKind() + " " + u.GetName())
}

// Size tells how large a scenario is.
func Size(s *scenarios.Scenario) string {
	steps, objects := 0, 0
	scenarios.Walk(s.Spec.Steps, func(step *scenarios.Step) {
		steps++
		if written := objectsOf(step); written != nil {
			objects += len(written.Resources)
		}
	})
	return fmt.Sprintf("%s, %s, %s", count(steps, "step"), count(objects, "object"), count(len(s.Spec.Federation.Members), "member"))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
