package steps

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/scenarios"
)

// ability is something that only some backends offer.
type ability string

const (
	ownControlPlane ability = "a control plane that fedrig started"
	ownMembers      ability = "members whose components fedrig started"
	simulatedNodes  ability = "simulated nodes"
)

var abilities = map[fakeclusters.Backend][]ability{
	fakeclusters.Fake: {ownControlPlane, ownMembers, simulatedNodes},
	fakeclusters.Kind: {ownControlPlane},
}

// Unsupported says why a backend cannot run a scenario, or returns "". The spec's overrides must
// have been folded in.
func Unsupported(spec scenarios.Spec, backend fakeclusters.Backend) (reason string) {
	require := func(what string, needed ability) {
		if needed != "" && reason == "" && !slices.Contains(abilities[backend], needed) {
			reason = fmt.Sprintf("%s needs %s, which the %s backend lacks", what, needed, backend)
		}
	}
	if len(spec.Interpreters) > 0 {
		require("an interpreter webhook, served on loopback,", ownControlPlane)
	}
	// An existing federation is taken as it is.
	if backend != fakeclusters.Existing {
		for _, component := range slices.Sorted(maps.Keys(spec.Federation.Args)) {
			if strings.HasPrefix(path.Base(component), "kube-") {
				require("args for "+component, ownMembers)
			}
		}
		for _, member := range spec.Federation.Members {
			if slices.ContainsFunc(member.Nodes, func(node scenarios.Node) bool { return len(node.Capacity) > 0 }) {
				require("setting a node's capacity", simulatedNodes)
			}
		}
	}
	scenarios.Walk(spec.Steps, func(step *scenarios.Step) {
		require("the step "+step.Verb(), verbs[step.Verb()].needs)
		if component := cmp.Or(step.Stop, step.Start, step.Restart); strings.Contains(component, "/kube-") {
			require(step.Verb()+": "+component, ownMembers)
		}
		if step.Node != nil && step.Node.Ready != nil {
			require("setting a node's readiness", simulatedNodes)
		}
		if step.Stir != nil && slices.Contains(step.Stir.With, "restart") {
			require("stirring with restart", ownControlPlane)
		}
	})
	return reason
}
