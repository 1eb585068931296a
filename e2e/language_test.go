package e2e_test

import (
	"context"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

var _ = Describe("the scenario language", Label("language"), func() {
	It("carries out every verb, names every writer, and keeps Secrets out of the result", func(ctx context.Context) {
		run := runOne(ctx, "run", "--trust", "testdata/verbs.yaml")
		Expect(run.FailedStep).To(Equal("a failure that quotes a Secret"), run.stdout)
		Expect(run.Message).To(And(ContainSubstring("exit status 7"), ContainSubstring("the password is")))
		Expect(run.Findings).NotTo(ContainElement(HaveField("Severity", judge.Error)))

		changes := changesOf(run)
		Expect(changes).To(ContainElement(And(HaveField("Name", "late"), HaveField("Writer", "kwok"))))
		Expect(changes).To(ContainElement(And(HaveField("Cluster", "member1"), HaveField("Kind", "Secret"), HaveField("Name", "login"))))
		Expect(changes).NotTo(ContainElement(HaveField("Writer", "unknown")))

		const password = "hunter2-hunter2"
		Expect(run.stdout).NotTo(ContainSubstring(password))
		Expect(filepath.WalkDir(run.out, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			for _, secret := range []string{password, base64.StdEncoding.EncodeToString([]byte(password)), "eyJhbGciOi", "ZXlKaGJHY2lP", "PRIVATE KEY"} {
				Expect(string(content)).NotTo(ContainSubstring(secret), path)
			}
			return err
		})).To(Succeed())
	})

	It("fails what must fail, and tells typos from failures", func(ctx context.Context) {
		session := startOneMember(ctx)
		do := func(steps string) error {
			GinkgoHelper()
			scenario, err := scenarios.Parse("inline.yaml", []byte("apiVersion: fedrig/v1\nkind: Scenario\nmetadata: {name: inline}\nspec:\n  steps: "+steps))
			Expect(err).NotTo(HaveOccurred())
			return session.Do(ctx, scenario.Spec.Steps...)
		}
		fail := func(text string) OmegaMatcher {
			return And(MatchError(ContainSubstring(text)), Not(Satisfy(fault.IsBadInput)))
		}
		beRefused := func(text string) OmegaMatcher {
			return And(MatchError(ContainSubstring("inline.yaml:5")), MatchError(ContainSubstring(text)), Satisfy(fault.IsBadInput))
		}
		const (
			cluster = "apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster"
			policy  = "apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p}"
			job     = "apiVersion: batch/v1, kind: Job, metadata: {name: brief}"
		)

		Expect(do(`[{assert: {resource: {` + cluster + `, spec: {syncMod: Push}}, count: 0}}]`)).To(beRefused("syncMode"))
		Expect(do(`[{assert: {resource: {apiVersion: work.karmada.io/v1alpha1, kind: Wrok}, count: 0}}]`)).To(beRefused("Wrok"))
		Expect(do(`[{apply: {resource: {` + policy + `, spec: {placment: {}}}}}]`)).To(beRefused("placment"))
		Expect(do(`[{patch: {resource: {` + cluster + `, metadata: {name: member1}, spec: {regoin: null}}}}]`)).To(beRefused("regoin"))
		Expect(do(`[{apply: {resource: {` + policy + `, spec: {placements: {}}}, expectError: placement}}]`)).To(beRefused("placements"))
		Expect(do(`[{quiet: {kinds: [Servise]}}]`)).To(beRefused("Servise"))

		Expect(do(`[{quiet: {}}]`)).To(fail("quiet would prove nothing"))
		Expect(do(`[{timeout: 1s, assert: {resource: {` + cluster + `, spec: {syncMode: Pull}}}}]`)).To(And(fail("member1"), fail("syncMode"), fail("Push")))
		Expect(do(`[{timeout: 1s, assert: {resource: {` + cluster + `}, count: 0}}]`)).To(fail("1 of Cluster match"))
		Expect(do(`[{create: {resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: fine}}, expectError: denied}}]`)).To(fail("was accepted"))
		Expect(do(`[{patch: {resource: {apiVersion: v1, kind: ConfigMap, data: {a: b}}, selector: no=such}}]`)).To(fail("no=such"))
		Expect(do(`[{settle: false, create: {cluster: member1, resource: {` + job + `, spec: {activeDeadlineSeconds: 3,
      template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}}}},
      {assert: {cluster: member1, resource: {` + job + `, status: {active: 1}}, for: 1m}}]`)).To(fail("it held for only"))
	})
})

func changesOf(run outcome) []recording.Change {
	GinkgoHelper()
	file, err := os.Open(filepath.Join(run.out, run.Folder, recording.FileName))
	Expect(err).NotTo(HaveOccurred())
	defer func() { _ = file.Close() }()
	var changes []recording.Change
	for entry, err := range recording.Read(file) {
		Expect(err).NotTo(HaveOccurred())
		if entry.Change != nil && entry.Change.Verb != recording.Existing {
			entry.Change.Object = nil
			changes = append(changes, *entry.Change)
		}
	}
	return changes
}
