package binaries

import (
	"context"
	"fmt"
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
func helpText(ctx context.Context, program Program) (string, error) {
	memo := program.Memo("help")
	if text, found := memo.Load(); found {
		return string(text), nil
	}
	text, err := leash.Command(ctx, program.Path, "--help").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s --help: %w\n%s", program.Path, err, text)
	}
	return string(text), memo.Store(text)
}
