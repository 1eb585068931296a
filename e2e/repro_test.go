package e2e_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/reports"
	"github.com/fedrig/fedrig/scenarios"
)

var _ = Describe("from a report to a reproduction", Label("repro"), func() {
	pasted := func(name string) string { return filepath.Join("testdata", "repro", name) }
	written := func(out string) *scenarios.Scenario {
		GinkgoHelper()
		scenario, err := scenarios.Load(filepath.Join(out, "scenario.yaml"))
		Expect(err).NotTo(HaveOccurred())
		Expect(scenario.CheckUntrusted()).To(Succeed())
		Expect(scenario.Spec.KnownIssues).To(BeEmpty())
		return scenario
	}

	It("finds the relabelling behind a lone MultiClusterService on "+oldKarmada, func(ctx context.Context) {
		found := runOne(ctx, "repro", pasted("lone-service.md"), "--karmada", oldKarmada)

		Expect(found.exitStatus).To(Equal(1))
		Expect(found.stdout).To(ContainSubstring("added Service web"))
		// The entry is that of the written scenario's own run.
		Expect(found.stdout).To(ContainSubstring("showed it again on a fresh federation"))
		Expect(found.Findings).To(ContainElement(And(
			beFinding(judge.Flap, "member1", "Service"), HaveField("Fields", ContainElement(HavePrefix("/metadata/labels/"))))))
		Expect(filepath.Join(found.out, found.Folder, "recording.jsonl")).To(BeARegularFile())
		Expect(written(found.out).Spec.Federation.FeatureGates).To(HaveKeyWithValue("MultiClusterService", true))
	})

	It("finds the recreate when a policy also holds the Service", Label("slow"), func(ctx context.Context) {
		found := runOne(ctx, "repro", pasted("lone-service.md"), pasted("workload.yaml"), pasted("policy-for-both.yaml"))
		Expect(found.exitStatus).To(Equal(1))
		Expect(found.Findings).To(ContainElement(beFinding(judge.Recreate, "member2", "Service")))
	})

	It("finds no error when the policy does not", Label("slow"), func(ctx context.Context) {
		found := runOne(ctx, "repro", pasted("lone-service.md"), pasted("workload.yaml"), pasted("policy-for-deployment.yaml"))
		Expect(found.exitStatus).To(BeZero())
		Expect(found.stdout).To(ContainSubstring("replaced with themselves: churn in 0 of"))
	})

	It("applies a dump, and keeps its Secret's value out of the results", Label("slow"), func(ctx context.Context) {
		found := runOne(ctx, "repro", pasted("dump.md"), "--for", "1s")

		Expect(found.exitStatus).To(BeZero())
		Expect(found.Writes).To(ContainElement(And(HaveField("Cluster", "eu-west"), HaveField("Kind", "Service"))))
		Expect(fs.WalkDir(os.DirFS(found.out), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				Expect(os.ReadFile(filepath.Join(found.out, name))).NotTo(ContainSubstring("correct-horse"), name)
			}
			return err
		})).To(Succeed())
	})

	It("names the line of an object that Karmada refuses", Label("slow"), func(ctx context.Context) {
		text, err := os.ReadFile(pasted("lone-service.md"))
		Expect(err).NotTo(HaveOccurred())
		report := writeFile("report.md", strings.Replace(string(text), "CrossCluster", "Crosswise", 1))

		session := fedrig(ctx, "repro", report, "--out", GinkgoT().TempDir())

		Expect(session).To(gexec.Exit(2))
		Expect(session.Err).To(gbytes.Say(`report\.md:7: .*Crosswise`))
	})

	It("shrinks a padded scenario to what matters", Label("slow"), func(ctx context.Context) {
		out := GinkgoT().TempDir()
		Expect(fedrig(ctx, "shrink", pasted("padded.yaml"), "--out", out)).To(gexec.Exit(0))

		small := written(out)
		Expect(len(small.Spec.Federation.Members)).To(BeNumerically("<=", 2))
		Expect(len(small.Spec.Steps)).To(BeNumerically("<=", 4))
		Expect(small.Marshal()).NotTo(ContainSubstring("ConfigMap"))
		Expect(runOne(ctx, "run", small.Path).Findings).To(ContainElement(And(HaveField("Rule", judge.Recreate), HaveField("Kind", "Service"))))
	})

	It("compares two releases", Label("slow"), func(ctx context.Context) {
		out := GinkgoT().TempDir()
		session := fedrig(ctx, "compare", "mcs-bidirectional", "--karmada", oldKarmada, "--karmada", fakeclusters.DefaultKarmada, "--out", out)

		Expect(session).To(gexec.Exit(0))
		Expect(session.Out).To(gbytes.Say(`\* status +known +passed`))
		Expect(reports.Read(out)).To(HaveField("Scenarios", HaveExactElements(
			HaveField("Karmada", oldKarmada), HaveField("Karmada", fakeclusters.DefaultKarmada))))
	})
})
