package cli

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestKindWithNoEngineFailsBeforeAnyBuild(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("FEDRIG_CACHE", cache)
	t.Setenv("PATH", t.TempDir())
	t.Setenv("KIND_EXPERIMENTAL_PROVIDER", "")
	for _, command := range [][]string{{"run", "mcs-bidirectional"}, {"up"}, {"prepare"}, {"doctor"}} {
		g, output := NewWithT(t), &strings.Builder{}
		g.Expect(Main(t.Context(), append(command, "--backend", "kind"), output, output)).To(Equal(exitHarness), "%v", command)
		g.Expect(output.String()).To(And(ContainSubstring("docker: not on PATH; podman: not on PATH"), ContainSubstring("--backend fake")), "%v", command)
		g.Expect(os.ReadDir(cache)).To(BeEmpty(), "%v", command)
	}
}

func TestDoctorSaysWhatToDo(t *testing.T) {
	t.Setenv("FEDRIG_CACHE", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	g, output := NewWithT(t), &strings.Builder{}
	g.Expect(Main(t.Context(), []string{"doctor"}, output, output)).To(Equal(exitHarness))
	g.Expect(output.String()).To(And(MatchRegexp(`FAIL  go: not on PATH\n +Install go`), ContainSubstring("fedrig prepare"), Not(ContainSubstring("engine"))))
}

func TestBackendFlagsAreChecked(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, args := range [][]string{
		{"doctor", "--backend", "other"}, {"doctor", "--members", "0"},
		{"prepare", "--node-image", "node:v1.35.0"}, {"prepare", "--backend", "kind", "--node-image", "--privileged"},
	} {
		output := &strings.Builder{}
		NewWithT(t).Expect(Main(t.Context(), args, output, output)).To(Equal(exitBadInput), "%v: %s", args, output)
	}
}
