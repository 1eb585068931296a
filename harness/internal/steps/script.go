package steps

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/fedrig/fedrig/internal/leash"
)

func (e *Executor) script(ctx context.Context, step running) error {
	cmd := leash.Command(ctx, "/bin/sh", "-c", step.Script)
	cmd.Dir = e.Dir
	cmd.Env = append(os.Environ(), "KUBECONFIG="+e.Federation.Kubeconfig(), "NAMESPACE="+e.Namespace)
	output := &tail{}
	cmd.Stdout, cmd.Stderr = output, output
	err := cmd.Run()
	if cmd.Process != nil {
		// What it left in the background ends with it.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return fmt.Errorf("the script failed: %w\n%s", err, output.lines())
}

// tail keeps the end of what is written to it.
type tail struct {
	text []byte
	cut  bool
}

func (t *tail) Write(text []byte) (int, error) {
	const kept = 8 << 10
	if t.text = append(t.text, text...); len(t.text) > kept {
		t.text, t.cut = t.text[len(t.text)-kept:], true
	}
	return len(text), nil
}

// lines leaves out a first line that was cut, in which part of a secret could pass unrecognised.
func (t *tail) lines() string {
	text := string(t.text)
	if t.cut {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(text)
}
