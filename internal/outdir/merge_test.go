package outdir_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/reports"
)

// writeRun makes a result folder in which each scenario's log names the scenario and the release.
func writeRun(g *WithT, dir, karmada string, names ...string) string {
	g.Expect(outdir.Claim(dir)).To(Succeed())
	result := reports.Result{Karmada: karmada}
	for _, name := range names {
		path := folder(g, dir, name)
		put(g, filepath.Join(path, "logs", "run.log"), name+" on "+karmada)
		result.Scenarios = append(result.Scenarios, reports.Entry{Verdict: judge.Verdict{Name: name, Status: judge.Passed}, Folder: filepath.Base(path)})
	}
	g.Expect(reports.Write(dir, result)).To(Succeed())
	return dir
}

func inputs(g *WithT, dirs ...string) (all []outdir.Input) {
	for _, dir := range dirs {
		result, err := reports.Read(dir)
		g.Expect(err).NotTo(HaveOccurred())
		all = append(all, outdir.Input{Dir: dir, Result: result})
	}
	return all
}

// merge returns the merged result as it is read back, and the log of each of its entries.
func merge(g *WithT, out string, dirs ...string) (result reports.Result, logs []string) {
	result, err := outdir.Merge(out, inputs(g, dirs...))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(reports.Write(out, result)).To(Succeed())
	result = inputs(g, out)[0].Result
	for _, e := range result.Scenarios {
		logs = append(logs, files(g, out)[e.Folder+"/logs/run.log"])
	}
	return result, logs
}

func TestMergeKeepsReleasesApart(t *testing.T) {
	g := NewWithT(t)
	old, current, audit := writeRun(g, t.TempDir(), "v1.9.0", "web"), writeRun(g, t.TempDir(), "v1.18.2", "web"), writeRun(g, t.TempDir(), "", "audit")

	result, logs := merge(g, t.TempDir(), old, current, audit)

	g.Expect(logs).To(Equal([]string{"web on v1.9.0", "web on v1.18.2", "audit on "}))
	g.Expect(result.Karmada).To(Equal("v1.9.0, v1.18.2"))
	g.Expect(result.Scenarios).To(HaveExactElements(HaveField("Karmada", "v1.9.0"), HaveField("Karmada", "v1.18.2"), HaveField("Karmada", "unknown")))
	g.Expect(result.Rates()).To(BeEmpty())
}

func TestMergeMakesRepeatsOfSeparateRuns(t *testing.T) {
	g := NewWithT(t)
	result, _ := merge(g, t.TempDir(), writeRun(g, t.TempDir(), "v1", "web", "db"), writeRun(g, t.TempDir(), "v1", "web"))
	g.Expect(result.Scenarios).To(HaveExactElements(HaveField("Repeat", 1), HaveField("Repeat", 0), HaveField("Repeat", 2)))
	g.Expect(result.Rates()).To(HaveExactElements(HaveField("Runs", 2)))
}

func TestMergeIntoAnInputLosesAndDoublesNothing(t *testing.T) {
	g := NewWithT(t)
	a, b := writeRun(g, t.TempDir(), "v1", "web", "db"), writeRun(g, t.TempDir(), "v2", "web")
	alias := filepath.Join(t.TempDir(), "alias")
	g.Expect(os.Symlink(a, alias)).To(Succeed())
	g.Expect(os.Remove(filepath.Join(a, marker))).To(Succeed()) // CI artifacts often lose hidden files.
	untouched := files(g, b)

	for _, out := range []string{a, alias + "/"} {
		_, logs := merge(g, out, b, a, b)
		g.Expect(logs).To(Equal([]string{"web on v1", "db on v1", "web on v2"}))
	}
	g.Expect(files(g, b)).To(Equal(untouched))
}

func TestMergeLeavesLinksAndMissingFoldersBehind(t *testing.T) {
	g := NewWithT(t)
	dir, private, out := writeRun(g, t.TempDir(), "v1", "web", "db"), filepath.Join(t.TempDir(), "private"), t.TempDir()
	put(g, private, "private")
	g.Expect(os.Symlink(private, filepath.Join(dir, "web", "link"))).To(Succeed())
	g.Expect(os.RemoveAll(filepath.Join(dir, "db"))).To(Succeed())

	result, _ := merge(g, out, dir)

	g.Expect(result.Scenarios).To(HaveExactElements(HaveField("Folder", "web"), HaveField("Folder", "")))
	g.Expect(files(g, filepath.Join(out, "web"))).To(Equal(map[string]string{"logs/run.log": "web on v1"}))

	g.Expect(os.Symlink(filepath.Dir(private), filepath.Join(dir, "db"))).To(Succeed())
	_, err := outdir.Merge(out, inputs(g, dir))
	g.Expect(err).To(MatchError(ContainSubstring(`copy the folder of "db"`)))
	g.Expect(files(g, out)).NotTo(ContainElement("private"))
}

func TestMergeRefusesToHarmAnInput(t *testing.T) {
	g := NewWithT(t)
	outer := writeRun(g, t.TempDir(), "v1", "web")
	inner := writeRun(g, folder(g, outer, "inner"), "v2", "web")
	before := files(g, outer)
	for out, in := range map[string]string{outer: inner, filepath.Join(outer, "web", "merged"): outer} {
		_, err := outdir.Merge(out, inputs(g, in))
		g.Expect(err).To(And(Satisfy(fault.IsBadInput), MatchError(ContainSubstring("merge into another folder"))))
		g.Expect(files(g, outer)).To(Equal(before))
	}
}
