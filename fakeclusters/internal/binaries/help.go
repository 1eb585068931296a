package binaries

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/fedrig/fedrig/internal/leash"
)

// HasFlag reports whether the program takes --name.
func (p Program) HasFlag(name string) bool {
	return regexp.MustCompile(`(?m)^\s*(-\w, )?--` + regexp.QuoteMeta(name) + `(\s|$)`).MatchString(p.Help)
}

// HasGate reports whether the program knows the feature gate.
func (p Program) HasGate(name string) bool {
	return regexp.MustCompile(`[\s:]` + regexp.QuoteMeta(name) + `=true\|false`).MatchString(p.Help)
}

// helpText runs a program with --help once for each build of it: asking at every start would slow
// each boot.
func helpText(ctx context.Context, cache, program string) (string, error) {
	info, err := os.Stat(program)
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "help", digest(program, fmt.Sprint(info.Size(), info.ModTime().UnixNano())))
	if sound(path) {
		text, err := os.ReadFile(path)
		return string(text), err
	}
	text, err := leash.Command(ctx, program, "--help").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s --help: %w\n%s", program, err, text)
	}
	return string(text), store(path, text)
}
