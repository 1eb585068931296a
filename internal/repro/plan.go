package repro

import (
	"fmt"
	"slices"
	"time"

	"github.com/fedrig/fedrig/internal/repro/draft"
	"github.com/fedrig/fedrig/scenarios"
)

const (
	// maxDisconnected bounds the members that are cut off, one after the other, in a pass.
	maxDisconnected = 2
	// Karmada learns of a member's absence and return by timers, which rest cannot see. These outlast
	// them as fakeclusters sets them.
	absence, recovery = 6 * time.Second, 5 * time.Second
)

// trigger is something that must not matter, and may.
type trigger struct {
	// name completes "churn follows when ...".
	name string
	// steps returns what does it as often as so many tries would.
	steps func(tries int) []scenarios.Step
	// tries is how often it is tried in the first pass.
	tries int
	// everyOrder is set for those worth repeating after each other order of applying.
	everyOrder bool
}

// triggersFor returns the triggers, the likeliest first.
func triggersFor(d *draft.Draft) []trigger {
	hasService := slices.ContainsFunc(d.Objects, func(o *draft.Object) bool { return o.GetAPIVersion() == "v1" && o.GetKind() == "Service" })
	stir := func(name, with string, rounds, tries int) trigger {
		return trigger{name: name, tries: tries, everyOrder: with == "clusters" || with == "replace", steps: func(tries int) []scenarios.Step {
			step := scenarios.Step{Stir: &scenarios.Stir{With: []string{with}, Times: rounds * tries}}
			if with == "restart" { // which a stir does once, whatever its times
				step.Stir.Times = 0
				step = repeated(tries, step)
			}
			// A replace drops Karmada's labels from the templates, and some change may rightly follow.
			if hasService && with != "replace" {
				step = scenarios.Step{Quiet: &scenarios.Quiet{Steps: []scenarios.Step{step}}}
			}
			step.Name = name
			return []scenarios.Step{step}
		}}
	}
	triggers := []trigger{
		stir("the Clusters are annotated", "clusters", 8, 4),
		stir("the objects are replaced with themselves", "replace", 1, 6),
		stir("the objects are applied again", "reapply", 2, 1),
		stir("nodes are labelled and tainted", "nodes", 5, 1),
		stir("Karmada's controllers restart", "restart", 1, 1),
	}
	for _, member := range d.Federation.Members[:min(len(d.Federation.Members), maxDisconnected)] {
		name := member.Name + " is disconnected for a while"
		triggers = append(triggers, trigger{name: name, tries: 1, steps: func(tries int) []scenarios.Step {
			// One stretch, so that what goes while the member is away and then comes back is seen as such.
			step := repeated(tries,
				scenarios.Step{Disconnect: member.Name, Settle: scenarios.SettleNever},
				scenarios.Step{Sleep: &scenarios.Duration{Duration: absence}},
				scenarios.Step{Reconnect: member.Name, Settle: scenarios.SettleNever},
				scenarios.Step{Sleep: &scenarios.Duration{Duration: recovery}},
				scenarios.Step{Settle: scenarios.SettleNow})
			step.Name = name
			return []scenarios.Step{step}
		}})
	}
	return triggers
}

func repeated(times int, steps ...scenarios.Step) scenarios.Step {
	if times == 1 && len(steps) == 1 {
		return steps[0]
	}
	return scenarios.Step{Repeat: &scenarios.Repeat{Times: times, Steps: steps}}
}

// order is a way to apply the report. Each of its batches is one step, followed by rest.
type order struct {
	// name completes "the objects are applied ...".
	name    string
	batches [][]*draft.Object
}

// ordersFor returns the orders that differ from one another.
func ordersFor(d *draft.Draft) []order {
	rank := func(o *draft.Object) int {
		switch {
		case o.IsPolicy():
			return 2
		case o.IsKarmadas():
			return 1
		}
		return 0
	}
	var ranked [3][]*draft.Object
	for _, o := range d.Objects {
		ranked[rank(o)] = append(ranked[rank(o)], o)
	}
	templates, others, policies := ranked[0], ranked[1], ranked[2]
	var orders []order
	for _, o := range []order{
		{"at once", [][]*draft.Object{d.Objects}},
		{"with the policies last", [][]*draft.Object{templates, others, policies}},
		{"with the templates last", [][]*draft.Object{others, policies, templates}},
		{"with the policies first", [][]*draft.Object{policies, templates, others}},
	} {
		o.batches = slices.Concat([][]*draft.Object{d.Namespaces}, o.batches, slices.Collect(slices.Chunk(d.Updates, 1)))
		o.batches = slices.DeleteFunc(o.batches, func(batch []*draft.Object) bool { return len(batch) == 0 })
		if !slices.ContainsFunc(orders, func(known order) bool { return slices.EqualFunc(known.batches, o.batches, slices.Equal) }) {
			orders = append(orders, o)
		}
	}
	return orders
}

func applyStep(objects ...*draft.Object) scenarios.Step {
	step := scenarios.Step{Apply: &scenarios.Write{}}
	for _, o := range objects {
		step.Apply.Resources = append(step.Apply.Resources, o.Object)
	}
	return step
}

// scenarioOf returns the scenario that applies a draft and goes on with steps, as loaded from its text.
func scenarioOf(description string, d *draft.Draft, o order, steps []scenarios.Step) (*scenarios.Scenario, error) {
	s := &scenarios.Scenario{Metadata: scenarios.Metadata{Name: Name}}
	s.Spec.Description, s.Spec.Federation = description, d.Federation
	for _, batch := range o.batches {
		s.Spec.Steps = append(s.Spec.Steps, applyStep(batch...))
	}
	s.Spec.Steps = append(s.Spec.Steps, steps...)
	text, err := s.Marshal()
	if err == nil {
		s, err = scenarios.Parse(ScenarioFile, text)
	}
	if err == nil {
		err = s.CheckUntrusted()
	}
	if err != nil {
		return nil, fmt.Errorf("the report makes no valid scenario: %w", err)
	}
	return s, nil
}
