// Package leash runs commands that cannot outlive this process, even when it is killed.
package leash

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Watchdog is shell code that kills its whole process group once descriptor 3 reaches its end.
// It leaves its process ID in $watchdog.
const Watchdog = `{ read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 & watchdog=$!`

// Release is shell code that ends the Watchdog.
const Release = `kill "$watchdog"; wait "$watchdog" 2>/dev/null`

// lifeline is a pipe that nothing writes to, so the kernel closes it just when this process ends.
var lifeline = sync.OnceValues(func() (ends [2]*os.File, err error) {
	ends[0], ends[1], err = os.Pipe()
	return ends, err
})

// Command is like exec.CommandContext, but the end of ctx or of this process kills the command's
// children too.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	script := Watchdog + `; "$@" 3<&-; status=$?; ` + Release + `; exit "$status"`
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", script, "sh", name}, args...)...)
	ends, err := lifeline()
	if err != nil {
		cmd.Err = err
	}
	cmd.ExtraFiles = []*os.File{ends[0]}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// Quote makes text one word of a shell command.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
