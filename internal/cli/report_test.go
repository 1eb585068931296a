package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/reports"
)

// writeResult makes a result folder from pairs such as "web=failed".
func writeResult(g *WithT, dir string, outcomes ...string) {
	g.Expect(outdir.Claim(dir)).To(Succeed())
	result := reports.Result{Karmada: "v1.18.2", Kubernetes: "v1.35.4", Backend: "fake"}
	for _, outcome := range outcomes {
		name, status, _ := strings.Cut(outcome, "=")
		folder, err := outdir.Folder(dir, name)
		g.Expect(err).NotTo(HaveOccurred())
		result.Scenarios = append(result.Scenarios, reports.Entry{Verdict: judge.Verdict{Name: name, Status: judge.Status(status)}, Folder: filepath.Base(folder)})
	}
	g.Expect(reports.Write(dir, result)).To(Succeed())
}

func runReport(t *testing.T, args ...string) (status int, output string) {
	var both strings.Builder
	status = Main(t.Context(), append([]string{"report"}, args...), &both, &both)
	return status, both.String()
}

func TestReportOfTwoShardsIsThatOfOneRun(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	writeResult(g, "whole", "a=passed", "b=failed", "c=known", "d=skipped")
	writeResult(g, "shard-0", "a=passed", "c=known")
	writeResult(g, "shard-1", "b=failed", "d=skipped")

	status, output := runReport(t, "shard-0", "shard-1", "--out", "merged")

	g.Expect(status).To(Equal(exitFailed))
	g.Expect(output).To(ContainSubstring("1 passed, 1 failed, 1 known, 1 skipped"))
	for _, name := range []string{reports.SummaryFile, reports.HTMLFile} {
		want, err := os.ReadFile(filepath.Join("whole", name))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.ReadFile(filepath.Join("merged", name))).To(Equal(want), name)
	}
	g.Expect("merged/d").To(BeADirectory())

	runReport(t, "shard-0", "shard-1")
	g.Expect(filepath.Glob("fedrig-out/*/report.html")).To(HaveLen(1))
}

func TestReportAgainstABaseline(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	writeResult(g, "before", "a=passed", "b=known", "c=failed")
	writeResult(g, "now", "a=failed", "b=not-reproduced", "c=failed")

	_, output := runReport(t, "now", "--baseline", "before")

	g.Expect(output).To(HavePrefix("newly failing: a on Karmada v1.18.2: failed, was passed\n" +
		"newly not reproduced: b on Karmada v1.18.2: not-reproduced, was known\n0 passed"))

	g.Expect(os.Remove("now/summary.md")).To(Succeed())
	runReport(t, "now")
	g.Expect(os.ReadFile("now/summary.md")).To(ContainSubstring("Newly failing"), "drawing again keeps the comparison")

	_, output = runReport(t, "now", "--baseline", "now")
	g.Expect(output).To(HavePrefix("Nothing is newly failing"))
}

func TestReportStrictIsRemembered(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	writeResult(g, "out", "a=known")
	var statuses []int
	for _, args := range [][]string{{"out"}, {"out", "--strict", "--out", "strict"}, {"strict"}} {
		status, _ := runReport(t, args...)
		statuses = append(statuses, status)
	}
	g.Expect(statuses).To(Equal([]int{0, exitFailed, exitFailed}))
}

func TestReportRefusesBadInputBeforeItWrites(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	writeResult(g, "good", "a=passed")
	writeResult(g, "earlier", "kept=passed")
	for args, want := range map[string]string{
		"":                                "requires at least 1 arg",
		"good absent --out earlier":       "absent is not a result folder",
		"good --baseline . --out earlier": "--baseline: . is not a result folder",
		"good --out .":                    "not fedrig's to overwrite",
	} {
		status, output := runReport(t, strings.Fields(args)...)
		g.Expect(status).To(Equal(exitBadInput), args)
		g.Expect(output).To(ContainSubstring(want))
		g.Expect("earlier/kept").To(BeADirectory())
	}
}
