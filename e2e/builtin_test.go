package e2e_test

import (
	"context"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/scenarios"
)

// details holds, by scenario and release, what must be true of a run beyond its status.
var details = map[string]map[string]func(context.Context, outcome){
	"mcs-bidirectional":                      {fakeclusters.DefaultKarmada: expectOnlyAReorder, oldKarmada: expectRelabelling},
	"mcs-service-replaced":                   {fakeclusters.DefaultKarmada: expectRecreate, oldKarmada: expectRecreate},
	"mcs-ordinary-operations":                {fakeclusters.DefaultKarmada: expectCleanAuditLogs},
	"mcs-placement-order":                    {fakeclusters.DefaultKarmada: expectRules("karmada", "ResourceBinding", judge.Change, judge.Reorder, judge.Reschedule)},
	"mcs-delete-keeps-local-endpoints":       {fakeclusters.DefaultKarmada: expectRules("member1", "Service", judge.Outage)},
	"karmada-4946-revision-annotation-fight": {oldKarmada: expectRules("member1", "Deployment", judge.Fight, judge.Loop)},
	"karmada-7844-failed-job-never-shows-failed": {
		fakeclusters.DefaultKarmada: expectRules("karmada", "Job", judge.Rejected), oldKarmada: expectRules("karmada", "Job", judge.Rejected),
	},
}

var _ = Describe("the built-in scenario", func() {
	suite, err := scenarios.Builtin()
	if err != nil {
		panic(err)
	}
	for _, scenario := range suite {
		name := scenario.Metadata.Name
		It(name, Label("builtin", name, scenario.Metadata.Labels["area"]), func(ctx context.Context) {
			run := runInto(ctx, filepath.Join(partsDir(), name), "run", name, "--karmada", karmada)
			Expect(run.exitStatus).To(Equal(0), run.stdout)
			if run.Status == judge.Skipped {
				Expect(karmada).NotTo(Equal(fakeclusters.DefaultKarmada), run.Message)
				Skip(run.Message)
			}
			if karmada == fakeclusters.DefaultKarmada {
				Expect(run.Status).To(BeElementOf(judge.Passed, judge.Known), "a known issue of the default release must show")
			}
			if expect := details[name][karmada]; expect != nil {
				expect(ctx, run)
			}
		})
	}
})

var _ = Describe("on "+oldKarmada+", under --strict", Label("faults"), func() {
	for _, name := range []string{"mcs-bidirectional", "mcs-service-replaced", "karmada-4946-revision-annotation-fight"} {
		It(name+" fails, and says why", func(ctx context.Context) {
			run := runOne(ctx, "run", name, "--karmada", oldKarmada, "--strict")
			Expect(run.Status).To(Equal(judge.Known), run.stdout)
			Expect(run.exitStatus).To(Equal(1))
			details[name][oldKarmada](ctx, run)
		})
	}
})

func expectRules(cluster, kind string, rules ...judge.Rule) func(context.Context, outcome) {
	return func(_ context.Context, run outcome) {
		GinkgoHelper()
		for _, rule := range rules {
			Expect(run.Findings).To(ContainElement(beFinding(rule, cluster, kind)))
		}
	}
}

func expectOnlyAReorder(_ context.Context, run outcome) {
	Expect(run.Status).To(Equal(judge.Passed))
	Expect(run.Findings).To(ContainElement(And(
		beFinding(judge.Reorder, "karmada", "ResourceBinding"),
		HaveField("Severity", judge.Warning),
		HaveField("Fields", ContainElement(HaveSuffix("/clusterNames"))),
	)))
}

func expectRelabelling(_ context.Context, run outcome) {
	Expect(run.stdout).To(ContainSubstring("permanent-id"))
	for _, member := range []string{"member1", "member2"} {
		var found []judge.Finding
		Expect(run.Findings).To(ContainElement(beFinding(judge.Change, member, "Service"), &found))
		Expect(found[0].Fields).To(ContainElement(MatchRegexp(`^/metadata/labels/.*permanent-id$`)))

		trail := found[0].Trail
		Expect(trail[0]).To(And(HaveField("Kind", "Cluster"), HaveField("Fields", ContainElement(HavePrefix("/metadata/annotations")))))
		var kinds []string
		for _, link := range trail {
			kinds = append(kinds, link.Kind)
		}
		Expect(slices.Compact(kinds)).To(HaveExactElements("Cluster", "ResourceBinding", "Work", "Service"))
	}
}

func expectRecreate(ctx context.Context, run outcome) {
	for _, kind := range []string{"Service", "Endpoints"} {
		Expect(run.Findings).To(ContainElement(And(
			beFinding(judge.Recreate, "member2", kind), HaveField("Writers", ContainElement("karmada-controller-manager")),
		)))
	}

	Expect(run.Findings).To(ContainElement(beFinding(judge.Flap, "member1", "Service")))

	By("judging the recording again")
	again := runOne(ctx, "check", filepath.Join(run.out, run.Folder, "recording.jsonl"))
	Expect(again.Findings).To(Equal(run.Findings))

	By("judging member2's audit log alone")
	audited := runOne(ctx, "check", auditLog(run, "member2"))
	Expect(audited.exitStatus).To(Equal(1))
	Expect(audited.Findings).To(ContainElement(beFinding(judge.Recreate, "member2", "Service")))
}

func expectCleanAuditLogs(ctx context.Context, run outcome) {
	for _, member := range []string{"member1", "member2"} {
		audited := runOne(ctx, "check", auditLog(run, member))
		Expect(audited.exitStatus).To(Equal(0), audited.stdout)
		Expect(audited.ObjectsJudged).To(BeNumerically(">", 0))
	}
}

// auditLog returns a cluster's audit log as an argument of fedrig check.
func auditLog(run outcome, cluster string) string {
	return cluster + "=" + filepath.Join(run.out, run.Folder, "logs", cluster, "audit.log")
}
