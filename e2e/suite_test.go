// Package e2e_test runs the fedrig program on the real Karmada and Kubernetes. See make e2e.
package e2e_test

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"k8s.io/klog/v2"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/reports"
)

// oldKarmada has faults that the default release no longer has.
const oldKarmada = "v1.9.0"

var (
	// karmada is the release under test.
	karmada = cmp.Or(os.Getenv("KARMADA"), fakeclusters.DefaultKarmada)
	// resultDir receives the merged reports of the built-in scenarios.
	resultDir = os.Getenv("FEDRIG_E2E_OUT")
	// program is the path of the fedrig under test.
	program string
)

func TestE2E(t *testing.T) {
	if resultDir == "" {
		t.Skip("this builds and starts Karmada, which takes minutes: run make e2e")
	}
	klog.SetLogger(logr.Discard())
	RegisterFailHandler(Fail)
	RunSpecs(t, "fedrig")
}

var _ = SynchronizedBeforeSuite(func() []byte {
	Expect(os.RemoveAll(partsDir())).To(Succeed())
	built, err := gexec.Build("github.com/fedrig/fedrig/cmd/fedrig")
	Expect(err).NotTo(HaveOccurred())
	return []byte(built)
}, func(built []byte) {
	program = string(built)
})

var _ = SynchronizedAfterSuite(func() {}, func() {
	defer gexec.CleanupBuildArtifacts()
	parts, err := filepath.Glob(filepath.Join(partsDir(), "*", reports.ResultFile))
	Expect(err).NotTo(HaveOccurred())
	if len(parts) == 0 {
		return
	}
	args := []string{"report", "--out", resultDir}
	for _, part := range parts {
		args = append(args, filepath.Dir(part))
	}
	// It exits as the scenarios in it did, and those have had their own specs.
	output, _ := exec.Command(program, args...).CombinedOutput()
	Expect(filepath.Join(resultDir, "report.html")).To(BeARegularFile(), "%s", output)
	Expect(os.RemoveAll(partsDir())).To(Succeed())
})

// partsDir holds a result folder for each built-in scenario until they are merged.
func partsDir() string { return resultDir + ".parts" }

// launch starts a command, which is ended with the spec at the latest.
func launch(cmd *exec.Cmd) *gexec.Session {
	GinkgoHelper()
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Interrupt().Wait(2 * time.Minute) })
	return session
}

// startFedrig starts fedrig and does not wait for it.
func startFedrig(args ...string) *gexec.Session {
	GinkgoHelper()
	return launch(exec.Command(program, args...))
}

// awaitExit waits as long as the spec may run: a first run builds Karmada.
func awaitExit(ctx context.Context, session *gexec.Session) *gexec.Session {
	GinkgoHelper()
	Eventually(ctx, session).WithTimeout(time.Hour).Should(gexec.Exit())
	return session
}

// fedrig runs fedrig to its end.
func fedrig(ctx context.Context, args ...string) *gexec.Session {
	GinkgoHelper()
	return awaitExit(ctx, startFedrig(args...))
}

// outcome is what a command left of its one scenario.
type outcome struct {
	reports.Entry
	exitStatus int
	// out is the result folder, and stdout what the command printed.
	out, stdout string
}

// runOne runs a fedrig command that gives one entry, adding --out.
func runOne(ctx context.Context, args ...string) outcome {
	GinkgoHelper()
	return runInto(ctx, GinkgoT().TempDir(), args...)
}

func runInto(ctx context.Context, out string, args ...string) outcome {
	GinkgoHelper()
	return outcomeOf(fedrig(ctx, append(args, "--out", out)...), out)
}

func outcomeOf(session *gexec.Session, out string) outcome {
	GinkgoHelper()
	result, err := reports.Read(out)
	Expect(err).NotTo(HaveOccurred())
	Expect(result.Scenarios).To(HaveLen(1))
	return outcome{Entry: result.Scenarios[0], exitStatus: session.ExitCode(), out: out, stdout: string(session.Out.Contents())}
}

// beFinding matches a finding by its rule and the cluster and kind of its object.
func beFinding(rule judge.Rule, cluster, kind string) OmegaMatcher {
	return And(HaveField("Rule", rule), HaveField("Cluster", cluster), HaveField("Kind", kind))
}

// writeFile puts content into a folder of the spec's own, and returns its path.
func writeFile(name, content string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}
