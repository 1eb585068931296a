package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/reports"
)

const scenarioHead = "apiVersion: fedrig/v1\nkind: Scenario\nmetadata: {name: demo}\nspec:\n  steps:"

// With an empty cache and no Go, a command that got as far as the programs exits 3.
func TestExitStatuses(t *testing.T) {
	t.Setenv("FEDRIG_CACHE", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	script := writeInput(t, "script.yaml", scenarioHead, "    - script: echo hello")
	typo := writeInput(t, "typo.yaml", scenarioHead, "    - aply: {}")
	foreign := filepath.Dir(writeInput(t, "notes.txt", "mine"))
	t.Chdir(t.TempDir())
	for _, test := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"version"}, 0, "Karmada v1.18.2"},
		{[]string{"list", "-l", "area=mcs"}, 0, "mcs-bidirectional"},
		{[]string{"lint"}, 0, "ok  mcs-bidirectional"},
		{[]string{"lint", "--trust", script}, 0, "ok"},
		{[]string{"completion", "bash"}, 0, "__start_fedrig"},
		{[]string{"__complete", "run", "mcs-bi"}, 0, "mcs-bidirectional"},
		{[]string{"rnu"}, 2, "run"},
		{[]string{"run", "--nope"}, 2, "fedrig run --help"},
		{[]string{"run", "mcs-bidirectonal"}, 2, "mcs-bidirectional"},
		{[]string{"run", typo}, 2, "typo.yaml:6"},
		{[]string{"run", script}, 2, "--trust"},
		{[]string{"lint", script}, 2, "script.yaml:6"},
		{[]string{"run", "-l", "area=none"}, 2, "no scenario is selected"},
		{[]string{"run", "--repeat", "0"}, 2, "--repeat"},
		{[]string{"run", "--parallel", "0"}, 2, "--parallel"},
		{[]string{"run", "--backend", "minikube"}, 2, "fake or kind"},
		{[]string{"run", "--karmada", "newest"}, 2, "not a version"},
		{[]string{"run", "--kubeconfig", "missing"}, 2, "missing"},
		{[]string{"run", "--out", foreign}, 2, foreign},
		{[]string{"up", "--members", "0"}, 2, "--members"},
		{[]string{"up", "mcs-bidirectional", "--members", "3"}, 2, "not both"},
		{[]string{"run", "mcs-bidirectional"}, 3, "needs Go"},
		{[]string{"run", "--trust", script}, 3, "needs Go"},
		{[]string{"prepare"}, 3, "needs Go"},
	} {
		var output bytes.Buffer
		if status := Main(t.Context(), test.args, &output, &output); status != test.status || !strings.Contains(output.String(), test.says) {
			t.Errorf("fedrig %v exits %d, not %d, or does not say %q:\n%s", test.args, status, test.status, test.says, &output)
		}
	}
	NewWithT(t).Expect(os.ReadDir(".")).To(BeEmpty(), "a run that never began leaves no folder")
}

func TestProgressOffATerminalIsPlainLinesOfText(t *testing.T) {
	var stdout, stderr bytes.Buffer
	p := newProgress(&stdout, &stderr)
	defer p.close()
	observe, finished := p.started("demo")
	observe(recording.Entry{Step: &recording.Step{ID: 1, Name: "clear\x1b[2J"}})
	observe(recording.Entry{Step: &recording.Step{ID: 2, Parent: 1, Name: "inner"}})
	finished(reports.Entry{Verdict: judge.Verdict{Status: judge.Failed, FailedStep: "inner", Message: "one\n\x1b[31mtwo"}})

	g := NewWithT(t)
	g.Expect(stderr.String()).To(Equal("demo: starting the federation\ndemo: clear\\x1b[2J\n"))
	g.Expect(stdout.String()).To(Equal("FAILED  demo\n    at: inner\n    one\n    \\x1b[31mtwo\n"))
}

func TestRepeatedWarningsAreToldOnce(t *testing.T) {
	warning := judge.Finding{Rule: judge.Reorder, Severity: judge.Warning, Summary: "the list was reordered", Count: 2}
	told := describe("demo", judge.Verdict{Status: judge.Passed, Findings: []judge.Finding{warning, warning}})
	NewWithT(t).Expect(told).To(Equal("PASSED  demo\n    warning, reorder (4 times): the list was reordered"))
}
