package kind

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/fedrig/fedrig/internal/leash"
)

// tailScript prints a file from a byte on, for as long as its input stays open. Ending the
// engine's client would not end a plain tail inside the node.
const tailScript = `exec 3<&0; { read -r _ <&3; kill $$; } >/dev/null 2>&1 & exec tail -c "+$1" -F "$2"`

// followAudit appends to a local file what the cluster logs from now on, until stop is called.
// If it ends before that, lost is told why. It calls the engine itself, since kind's commands keep
// all of their output in memory.
func (c *instance) followAudit(ctx context.Context, local string, lost func(error)) (stop func(), err error) {
	var stderr strings.Builder
	count := leash.Command(ctx, c.engine, "exec", c.controlPlaneNode(), "wc", "-c", auditLog)
	count.Stderr = &stderr
	output, err := count.Output()
	var logged int64
	if err == nil {
		_, err = fmt.Sscan(string(output), &logged)
	}
	if err != nil {
		return nil, fmt.Errorf("finding the audit log in %s: %w\n%s", c.controlPlaneNode(), err, stderr.String())
	}
	if err := os.MkdirAll(filepath.Dir(local), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(local, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	following, cancel := context.WithCancel(context.Background())
	tail := leash.Command(following, c.engine, "exec", "-i", c.controlPlaneNode(), "sh", "-c", tailScript, "sh", strconv.FormatInt(logged+1, 10), auditLog)
	tail.Stdout, tail.Stderr = file, &stderr
	if _, err = tail.StdinPipe(); err == nil {
		err = tail.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if _ = tail.Wait(); following.Err() == nil {
			lost(fmt.Errorf("the audit log in %s can no longer be followed: %s\n%s", c.controlPlaneNode(), tail.ProcessState, stderr.String()))
		}
	}()
	return func() { cancel(); <-ended }, nil
}
