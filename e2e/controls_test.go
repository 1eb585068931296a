package e2e_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/scenarios"
)

// control breaks what a built-in scenario tests, which must then fail at a certain step.
type control struct {
	breakIt sabotage
	failsAt string
	// everyRun marks the one control of each area that make e2e runs; make e2e-slow runs the others.
	everyRun bool
}

type sabotage func(*scenarios.Spec)

func withFlag(component, flag string) sabotage {
	return func(spec *scenarios.Spec) { spec.Federation.Args = map[string][]string{component: {flag}} }
}

func withoutController(name string) sabotage {
	return withFlag("karmada-controller-manager", "--controllers=*,-"+name)
}

func withoutPlugin(name string) sabotage {
	return func(spec *scenarios.Spec) {
		spec.Federation.Members[0].SchedulerProfiles = []scenarios.Object{{
			"schedulerName": "default-scheduler",
			"plugins":       scenarios.Object{"multiPoint": scenarios.Object{"disabled": []any{scenarios.Object{"name": name}}}},
		}}
	}
}

// before inserts a step ahead of the first one with that verb.
func before(verb string, step scenarios.Step) sabotage {
	return func(spec *scenarios.Spec) {
		at := slices.IndexFunc(spec.Steps, func(s scenarios.Step) bool { return s.Verb() == verb })
		spec.Steps = slices.Insert(spec.Steps, at, step)
	}
}

func withoutOperation(name string) sabotage {
	return func(spec *scenarios.Spec) { spec.Interpreters[0].Operations[name] = "{'patch': []}" }
}

func eachStep(change func(*scenarios.Step)) sabotage {
	return func(spec *scenarios.Spec) { scenarios.Walk(spec.Steps, change) }
}

var (
	deafScheduler = before("node", scenarios.Step{Stop: "member1/kube-scheduler"})
	noDispatch    = withoutController("endpointsliceDispatch")
	noQuotaSync   = withoutController("federatedResourceQuotaSync")
)

const ownAndPeer = "each member sees its own and its peer's endpoints"

var controls = map[string]control{
	"taint-removed-with-label":  {breakIt: deafScheduler, failsAt: "the pod is scheduled at once", everyRun: true},
	"taint-removed-only-filter": {breakIt: withoutPlugin("TaintToleration"), failsAt: "the pod is Pending"},
	"taint-removed-propagated":  {breakIt: deafScheduler, failsAt: "the control plane shows both ready"},
	"taint-noschedule-moves-no-endpoint": {failsAt: "the taint comes and goes unnoticed", breakIt: eachStep(func(step *scenarios.Step) {
		if step.Node != nil && len(step.Node.Taint) > 0 {
			step.Node.Taint[0].Effect = "NoExecute"
		}
	})},
	"taint-noexecute-moves-one-endpoint": {breakIt: before("node", scenarios.Step{Disconnect: "member2"}), failsAt: "only the evicted pod's endpoint is gone"},
	"node-notready-moves-one-endpoint":   {breakIt: before("node", scenarios.Step{Disconnect: "member2"}), failsAt: "only that node's endpoint is not ready"},

	"anti-affinity-on-incoming-pod":  {breakIt: withoutPlugin("InterPodAffinity"), failsAt: "app=db blocks its zone", everyRun: true},
	"anti-affinity-on-existing-pod":  {breakIt: withoutPlugin("InterPodAffinity"), failsAt: "app=db is kept out of the zone"},
	"affinity-needs-all-terms":       {breakIt: withoutPlugin("InterPodAffinity"), failsAt: "two pods that match a term each attract nothing"},
	"node-affinity-null-expressions": {breakIt: withoutPlugin("NodeAffinity"), failsAt: "the empty term is accepted and stays Pending"},
	"anti-affinity-descheduled":      {breakIt: withFlag("karmada-descheduler", "--unschedulable-threshold=1h"), failsAt: "it is moved to member2"},

	"quota-static-assignments": {breakIt: noQuotaSync, failsAt: "member1 has its limit"},
	"quota-late-joiner":        {breakIt: noQuotaSync, failsAt: "member2 has its limit"},
	"quota-usage-and-limit":    {breakIt: withoutController("federatedResourceQuotaStatus"), failsAt: "usage is summed"},
	"quota-update-in-place":    {breakIt: before("patch", scenarios.Step{Stop: "karmada-controller-manager"}), failsAt: "the same object has the new limit"},
	"quota-unassigned":         {breakIt: before("patch", scenarios.Step{Stop: "karmada-controller-manager"}), failsAt: "member2 has no quota"},
	"quota-deleted":            {breakIt: noQuotaSync, failsAt: "member1 has its limit", everyRun: true},
	"quota-above-overall-refused": {failsAt: "4.5 of 4 is refused", breakIt: before("patch", scenarios.Step{Delete: &scenarios.Delete{Write: scenarios.Write{Objects: scenarios.Objects{
		Resource: scenarios.Object{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": scenarios.Object{"name": "validating-config"}},
	}}}})},

	"revise-replica-rounding-overshoots": {breakIt: withoutOperation("ReviseReplica"), failsAt: "member1 gets 1.8 replicas, rounded up", everyRun: true},
	"revise-replica-traffic-follows":     {breakIt: withoutOperation("ReviseReplica"), failsAt: "member1 gets two thirds"},
	"revise-replica-traffic-by-override": {breakIt: withoutOperation("ReviseReplica"), failsAt: "member1 gets two replicas and 60"},

	"mcs-one-way":                    {breakIt: noDispatch, failsAt: "the consumer has the provider's endpoints", everyRun: true},
	"mcs-ordinary-operations":        {breakIt: noDispatch, failsAt: "each member sees two pods of its own and two of its peer's"},
	"mcs-three-members":              {breakIt: noDispatch, failsAt: "each member sees its own and both peers' endpoints"},
	"mcs-pull-member":                {breakIt: withFlag("karmada-agent", "--controllers=*,-endpointsliceCollect"), failsAt: ownAndPeer},
	"mcs-older-fields":               {breakIt: noDispatch, failsAt: ownAndPeer},
	"mcs-consumer-added-and-removed": {breakIt: noDispatch, failsAt: "member2 has the provider's endpoints"},
	"service-export-and-import":      {breakIt: withoutController("serviceImport"), failsAt: "the importer has a derived Service with the exporter's endpoints"},

	"propagate-duplicated":          {breakIt: withoutController("bindingStatus"), failsAt: "the control plane counts four"},
	"propagate-static-weights":      {breakIt: before("patch", scenarios.Step{Stop: "karmada-scheduler"}), failsAt: "six divide 4/2"},
	"propagate-across-restarts":     {breakIt: before("start", scenarios.Step{Disconnect: "member2"}), failsAt: "each member runs three"},
	"propagate-join-and-unjoin":     {breakIt: before("join", scenarios.Step{Stop: "karmada-scheduler"}), failsAt: "member2 runs it too"},
	"propagate-cluster-taint":       {breakIt: withFlag("karmada-scheduler", "--plugins=*,-TaintToleration"), failsAt: "only member1 is chosen"},
	"propagate-failover-gracefully": {breakIt: withoutController("gracefulEviction"), failsAt: "and has left the primary"},
	"propagate-dependencies": {failsAt: "both arrive", everyRun: true, breakIt: func(spec *scenarios.Spec) {
		spec.Federation.FeatureGates = map[string]bool{"PropagateDeps": false}
	}},
	"propagate-overrides": {failsAt: "the canary runs the other tag", breakIt: func(spec *scenarios.Spec) {
		spec.Federation.Members[0].Labels = nil
	}},
	"propagate-dynamic-weights": {failsAt: "eight divide 6/2", breakIt: func(spec *scenarios.Spec) {
		spec.Federation.Members[0].Nodes = spec.Federation.Members[1].Nodes
	}},
	"propagate-spread-by-region": {failsAt: "one eastern member and the western one run it", breakIt: func(spec *scenarios.Spec) {
		spec.Federation.Members[2].Region = "east"
	}},
}

var _ = Describe("with what it tests broken", func() {
	for _, name := range slices.Sorted(maps.Keys(controls)) {
		control, labels := controls[name], Labels{"control"}
		if !control.everyRun {
			labels = append(labels, "slow")
		}
		// Always on the default release, whose controllers the controls name.
		It(name+" fails", labels, func(ctx context.Context) {
			loaded, err := scenarios.LoadAll(name)
			Expect(err).NotTo(HaveOccurred())
			scenario := loaded[0]
			control.breakIt(&scenario.Spec)
			scenarios.Walk(scenario.Spec.Steps, func(step *scenarios.Step) {
				if step.Name == control.failsAt && step.Assert != nil {
					step.Timeout.Duration = 3 * time.Second
				}
			})
			text, err := scenario.Marshal()
			Expect(err).NotTo(HaveOccurred())

			run := runOne(ctx, "run", "--trust", writeFile("control.yaml", string(text)))
			Expect(run.Status).To(Equal(judge.Failed), run.stdout)
			Expect(run.FailedStep).To(Equal(control.failsAt))
			Expect(run.exitStatus).To(Equal(1))
		})
	}
})

// A scenario is seen to fail either on a release that has its fault, or under a control.
func TestEveryScenarioIsSeenToFail(t *testing.T) {
	suite, err := scenarios.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	controlled := map[string]bool{}
	for _, scenario := range suite {
		name, area := scenario.Metadata.Name, scenario.Metadata.Labels["area"]
		control, found := controls[name]
		controlled[area] = controlled[area] || control.everyRun
		// The relabelling of old releases comes by chance, unless a scenario is made to provoke it.
		hasOwnFault := details[name][oldKarmada] != nil || slices.ContainsFunc(scenario.Spec.KnownIssues, func(issue scenarios.KnownIssue) bool {
			return !strings.HasSuffix(issue.Link, "/4818")
		})
		if !found && !hasOwnFault {
			t.Errorf("%s has neither a control nor a known issue of its own", name)
		}
	}
	for area, found := range controlled {
		if !found {
			t.Errorf("make e2e runs no control of the area %s", area)
		}
	}
}
