package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/fedrig/fedrig/internal/leash"
)

// The wrapper gives what envtest does not: the program's process ID, its exit status, and its end
// when fedrig is killed. It prints the first two, a line each. Opening the lifeline for writing
// first keeps the open for reading from blocking if fedrig is already gone.
const wrapperScript = `#!/bin/sh
[ "$1" = --help ] && exec cat %[1]s
[ -z %[5]s ] || cd %[5]s || exit
[ %[6]d = 0 ] || { echo %[6]d >/proc/self/timerslack_ns; } 2>/dev/null
exec 4<>%[2]s 3<%[2]s 4>&-
` + leash.Watchdog + `
env %[3]s "$@" >>%[4]s 2>&1 3<&- &
echo "$!"
wait "$!"
echo "$?"
` + leash.Release + "\n"

func (p *Process) writeWrapper() error {
	dir := p.group.Path(p.Cluster)
	help := filepath.Join(dir, p.Program.Name+".help")
	p.wrapper = filepath.Join(dir, p.Program.Name+".sh")
	// A proxy must not be asked for loopback, nor a pod's own cluster be taken for the federation.
	command := "-u KUBERNETES_SERVICE_HOST -u KUBECONFIG NO_PROXY='*' no_proxy='*'"
	for _, word := range p.Env {
		command += " " + leash.Quote(word)
	}
	// env would take a path that holds "=" for a variable.
	command += ` /bin/sh -c 'exec "$0" "$@"' ` + leash.Quote(p.Program.Path)
	script := fmt.Sprintf(wrapperScript, leash.Quote(help), leash.Quote(p.group.Path(lifelineFile)), command, leash.Quote(p.LogFile()), leash.Quote(p.Dir), p.TimerSlack.Nanoseconds())
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.MkdirAll(filepath.Dir(p.LogFile()), 0o700)); err != nil {
		return err
	}
	// A child forked while the script is open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return errors.Join(os.WriteFile(help, []byte(p.Program.Help), 0o600), os.WriteFile(p.wrapper, []byte(script), 0o700))
}

// incarnation is one run of a process. It learns of it from the wrapper's output.
type incarnation struct {
	life context.Context
	end  context.CancelFunc

	mu     sync.Mutex
	output string
	pid    int
	status string
	killed bool
}

func newIncarnation() *incarnation {
	run := &incarnation{}
	run.life, run.end = context.WithCancel(context.Background())
	return run
}

func (r *incarnation) Write(output []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.output += string(output)
	lines := strings.Split(r.output, "\n")
	if len(lines) > 1 && r.pid == 0 {
		r.pid, _ = strconv.Atoi(lines[0])
	}
	if len(lines) > 2 {
		r.status = lines[1]
		r.end()
	} else if r.killed {
		r.signal()
	}
	return len(output), nil
}

func (r *incarnation) signal() {
	if r.pid > 0 && r.status == "" {
		_ = syscall.Kill(r.pid, syscall.SIGKILL)
	}
}

// abandon ends a run whose wrapper never started.
func (r *incarnation) abandon() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pid == 0 {
		r.end()
	}
}

func (r *incarnation) kill() {
	r.mu.Lock()
	r.killed = true
	r.signal()
	r.mu.Unlock()
	select {
	case <-r.life.Done():
	case <-time.After(10 * time.Second): // Somebody killed the wrapper, so no status will come.
		r.end()
	}
}

// exitStatus returns the status of a run that ended by itself.
func (r *incarnation) exitStatus() (string, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status, r.status != "" && !r.killed
}
