package steps

import (
	"strings"
	"testing"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/scenarios"
)

func TestUnsupportedNamesWhatABackendLacks(t *testing.T) {
	withStep := func(step scenarios.Step) scenarios.Spec { return scenarios.Spec{Steps: []scenarios.Step{step}} }
	withArgs := func(component string) scenarios.Spec {
		return scenarios.Spec{Federation: scenarios.Federation{Args: map[string][]string{component: {"--v=4"}}}}
	}
	big := scenarios.Member{Name: "member1", Nodes: scenarios.Nodes{{Name: "big", Capacity: scenarios.Capacity{"cpu": "64"}}}}
	for _, test := range []struct {
		spec           scenarios.Spec
		kind, existing string
	}{
		{withStep(scenarios.Step{Restart: "karmada-scheduler"}), "", "the step restart"},
		{withStep(scenarios.Step{Stop: "member1/kube-apiserver"}), "member1/kube-apiserver", "the step stop"},
		{withStep(scenarios.Step{Pod: &scenarios.PodChange{Name: "web"}}), "simulated nodes", "simulated nodes"},
		{withArgs("karmada-scheduler"), "", ""},
		{withArgs("kube-scheduler"), "args for kube-scheduler", ""},
		{withArgs("member1/kube-scheduler"), "args for member1/kube-scheduler", ""},
		{scenarios.Spec{Federation: scenarios.Federation{Members: []scenarios.Member{big}}}, "capacity", ""},
	} {
		for backend, want := range map[fakeclusters.Backend]string{fakeclusters.Fake: "", fakeclusters.Kind: test.kind, fakeclusters.Existing: test.existing} {
			if got := Unsupported(test.spec, backend); (got == "") != (want == "") || !strings.Contains(got, want) {
				t.Errorf("%s, %+v: got %q, want %q", backend, test.spec, got, want)
			}
		}
	}
}
