package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// standIn ends as fedrig would with $EXIT, after a scenario whose status is $STATUS, if one ran.
const standIn = `#!/bin/sh
[ "$1" = lint ] && { [ "$3" != typo ]; exit; }
for out; do :; done
[ -n "$STATUS" ] && echo "{\"scenarios\": [{\"status\": \"$STATUS\"}]}" >"$out/result.json"
exit "$EXIT"
`

func TestTheBisectScriptTellsGitWhatARunMeans(t *testing.T) {
	g := NewWithT(t)
	program := filepath.Join(t.TempDir(), "fedrig")
	g.Expect(os.WriteFile(program, []byte(standIn), 0o700)).To(Succeed())
	for _, c := range []struct {
		args, status, exit string
		want               int
	}{
		{"s", "passed", "0", 0}, {"s", "not-reproduced", "0", 0}, {"s", "failed", "1", 1}, {"s", "known", "0", 1},
		{"--fixed s", "passed", "0", 1}, {"--fixed s", "failed", "1", 0},
		{"s", "", "3", 125}, {"s", "error", "3", 125}, {"s", "error", "2", 125}, {"s", "skipped", "0", 125},
		{"", "", "0", 255}, {"typo", "passed", "0", 255}, {"s --nope", "", "2", 255},
	} {
		cmd := exec.Command("../../hack/bisect.sh", strings.Fields(c.args)...)
		cmd.Env = append(os.Environ(), "FEDRIG="+program, "STATUS="+c.status, "EXIT="+c.exit)
		_ = cmd.Run() // Its exit status is the result.
		g.Expect(cmd.ProcessState.ExitCode()).To(Equal(c.want), "%+v", c)
	}
}
