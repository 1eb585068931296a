package binaries

import (
	"fmt"
	"strings"
	"sync"
)

// buildLog sorts the lines of go build -v into downloads, compiled packages and errors.
type buildLog struct {
	mu                  sync.Mutex
	partial             string
	downloads, compiled int
	other               []string
}

func (l *buildLog) Write(output []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := strings.Split(l.partial+string(output), "\n")
	l.partial = lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		switch {
		case strings.HasPrefix(line, "go: downloading "):
			l.downloads++
		case !strings.ContainsAny(line, " \t"):
			l.compiled++
		default:
			l.other = append(l.other, line)
		}
	}
	return len(output), nil
}

func (l *buildLog) status() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return fmt.Sprintf("%d modules downloaded, %d packages compiled", l.downloads, l.compiled)
}

func (l *buildLog) errors() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(l.other[:min(len(l.other), 40)], "\n")
}
