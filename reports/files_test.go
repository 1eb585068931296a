package reports

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

func content(g *WithT, dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	g.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func written(t *testing.T, result Result) string {
	dir := t.TempDir()
	NewWithT(t).Expect(Write(dir, result)).To(Succeed())
	return dir
}

// expectSubset fails unless got holds all of want, under the same names.
func expectSubset(g *WithT, got, want any, path string) {
	switch want := want.(type) {
	case map[string]any:
		for key, value := range want {
			g.Expect(got).To(HaveKey(key), path)
			expectSubset(g, got.(map[string]any)[key], value, path+"/"+key)
		}
	case []any:
		g.Expect(got).To(HaveLen(len(want)), path)
		for i, value := range want {
			expectSubset(g, got.([]any)[i], value, path)
		}
	default:
		g.Expect(got).To(Equal(want), path)
	}
}

// The sample has just the fields that version 1 promises. It must never be edited.
func TestVersion1IsReadAndWritten(t *testing.T) {
	g := NewWithT(t)
	result, err := Read("testdata/version1")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Scenarios[0].Release).To(Equal(Release{"v1.18.2", "v1.35.4", "fake"}))
	g.Expect(result.Scenarios[0].Findings[0].Trail[0].Time).To(BeTemporally("==", time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)))

	var sample, rewritten any
	g.Expect(json.Unmarshal([]byte(content(g, "testdata/version1", ResultFile)), &sample)).To(Succeed())
	g.Expect(json.Unmarshal([]byte(content(g, written(t, result), ResultFile)), &rewritten)).To(Succeed())
	expectSubset(g, rewritten, sample, "")
}

func TestWriteLeavesFourFilesAndNoNull(t *testing.T) {
	sparse := entry("web", judge.Failed)
	sparse.Findings = []judge.Finding{{}, {Trail: []judge.Link{{}}}}
	for _, result := range []Result{{}, {Scenarios: []Entry{sparse, entry("db", judge.Skipped)}, Baseline: &Comparison{}}} {
		g, dir := NewWithT(t), written(t, result)
		g.Expect(filepath.Glob(filepath.Join(dir, "*"))).To(ConsistOf(HaveSuffix("/result.json"), HaveSuffix("/junit.xml"), HaveSuffix("/summary.md"), HaveSuffix("/report.html")))
		g.Expect(content(g, dir, ResultFile)).To(And(ContainSubstring(`"schemaVersion": 1,`), Not(ContainSubstring("null"))))
	}
	NewWithT(t).Expect(sparse.Findings[1].Trail[0].Fields).To(BeNil(), "the caller's result is left as it was")
}

func TestRatesAndBaselineReachTheReports(t *testing.T) {
	g := NewWithT(t)
	result := resultOf(runs("web", "v1", judge.Passed, judge.Failed), runs("db", "v1", judge.NotReproduced))
	result.Baseline = result.Compare(resultOf(runs("web", "v1", judge.Passed), runs("db", "v1", judge.Known)))
	dir := written(t, result)

	for _, name := range []string{SummaryFile, HTMLFile} {
		g.Expect(content(g, dir, name)).To(And(
			ContainSubstring("failed 1/2 (50%), passed 1/2 (50%), flaky"),
			MatchRegexp("ewly failing.*web on Karmada v1: failed, was passed"),
			MatchRegexp("ewly not reproduced.*db on Karmada v1: not-reproduced, was known"),
		))
	}
	var file struct{ Rates json.RawMessage }
	g.Expect(json.Unmarshal([]byte(content(g, dir, ResultFile)), &file)).To(Succeed())
	g.Expect(string(file.Rates)).To(MatchJSON(`[{"name": "web", "karmada": "v1", "runs": 2, "flaky": true, "statuses": [
		{"status": "failed", "count": 1, "rate": 0.5}, {"status": "passed", "count": 1, "rate": 0.5}]}]`))
}

func TestOneReportThatCannotBeWrittenSparesTheOthers(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.MkdirAll(filepath.Join(dir, JUnitFile, "in the way"), 0o755)).To(Succeed())
	g.Expect(Write(dir, Result{})).To(MatchError(ContainSubstring("write " + filepath.Join(dir, JUnitFile))))
	g.Expect(os.ReadDir(dir)).To(HaveLen(4), "three reports, the folder, and no temporary file")
}

func TestReadSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"schemaVersion\": 1,\n,":                   "result.json:3: invalid character ','",
		"{\"schemaVersion\": 1,\n\"scenarios\": \"x\"}": "result.json:2: json: cannot unmarshal string",
		`{"schemaVersion": 2, "scenarios": "changed"}`:  "schemaVersion 2 is newer than this fedrig reads (1)",
		`{"tests": 3}`:         "not a result of fedrig: it has no schemaVersion",
		`{"schemaVersion": 1}`: "not a result of fedrig: it has no list of scenarios",
		`{"schemaVersion": 1, "scenarios": [{"name": "a", "status": "green"}]}`:                       `scenario "a" has the unknown status "green"`,
		`{"schemaVersion": 1, "scenarios": [{"name": "a", "status": "passed", "folder": "a/../.."}]}`: `the folder "a/../.." of scenario "a" leaves`,
		`{"schemaVersion": 1, "scenarios": [{"name": "a", "status": "passed", "folder": "/a"}]}`:      `the folder "/a" of scenario "a" leaves`,
	} {
		g, dir := NewWithT(t), t.TempDir()
		g.Expect(os.WriteFile(filepath.Join(dir, ResultFile), []byte(text), 0o644)).To(Succeed())
		g.Expect(Read(dir)).Error().To(MatchError(And(HavePrefix(dir), ContainSubstring(want))))
	}
	g := NewWithT(t)
	g.Expect(Read("testdata")).Error().To(MatchError("testdata is not a result folder: it has no result.json"))
	g.Expect(Read("absent")).Error().To(MatchError("absent is not a result folder: no such file or directory"))
	g.Expect(Read("testdata/version1/result.json")).Error().To(MatchError(ContainSubstring("it is a file")))
}

func TestRecordingIsNotReadThroughALinkOutOfTheFolder(t *testing.T) {
	g, dir, elsewhere := NewWithT(t), t.TempDir(), t.TempDir()
	e := record(t, elsewhere, "web", busy(5))
	g.Expect(buildTimeline(elsewhere, e, nil).Marks).To(HaveLen(5))

	g.Expect(os.Symlink(filepath.Join(elsewhere, e.Folder), filepath.Join(dir, e.Folder))).To(Succeed())
	got := buildTimeline(dir, e, nil)
	g.Expect(got.Marks).To(BeEmpty())
	g.Expect(got.Problem).To(And(ContainSubstring(recording.FileName), Not(ContainSubstring(dir))))
}

func TestTheFindingBehindTheMessageComesFirstAndOnce(t *testing.T) {
	g, e := NewWithT(t), entry("web", judge.Failed)
	for _, summary := range append(slices.Repeat([]string{"expected"}, pageFindings), "the news") {
		e.Findings = append(e.Findings, judge.Finding{Rule: judge.Flap, Severity: judge.Error, Summary: summary})
	}
	e.Message = "the news"
	dir := written(t, Result{Scenarios: []Entry{e}})

	g.Expect(readJUnit(g, dir).Suites[0].Cases[0].Children[0].Text).To(And(HavePrefix("flap (error): the news"), HaveSuffix("has 181 more findings.")))
	g.Expect(content(g, dir, SummaryFile)).To(MatchRegexp("^[^`]*```\nflap \\(error\\): the news"))
	_, text := parseHTML(g, content(g, dir, HTMLFile))
	g.Expect(strings.Count(text, "the news")).To(Equal(1))
	g.Expect(text).To(MatchRegexp(`(?s)the news.*flap\s+expected.*has 1 more finding\.`))
}
