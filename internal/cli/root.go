// Package cli is the fedrig command. It takes its streams, so that tests run it in process.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/printable"
)

// The exit statuses.
const (
	exitFailed   = 1
	exitBadInput = 2
	exitHarness  = 3
)

// exitStatus is the error of a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// exitWith returns nil for 0.
func exitWith(status int) error {
	if status == 0 {
		return nil
	}
	return exitStatus(status)
}

// Main runs a command and returns its exit status. Results go to stdout, progress and errors to stderr.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "fedrig",
		Short: "Run a real Karmada federation through scenarios, and fail on spurious churn",
		Long: `fedrig starts the real Karmada with fake or kind members, drives it through YAML scenarios,
records every change with its writer, and fails on spurious Service and Endpoint churn.

Exit status: 0 all well, 1 a scenario failed or churn was found, 2 bad input or usage,
3 the harness or its environment failed.`,
		Example:       "  fedrig run mcs-bidirectional\n  fedrig run mcs-bidirectional --karmada v1.9.0 --strict\n  fedrig up --members 3",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		runCommand(),
		upCommand(),
		checkCommand(),
		timelineCommand(),
		reproCommand(),
		shrinkCommand(),
		compareCommand(),
		reportCommand(),
		listCommand(),
		lintCommand(),
		watchCommand(),
		doctorCommand(),
		prepareCommand(),
		versionCommand(),
	)
	// Whatever cobra refuses before a command begins is a matter of usage.
	begun := false
	for _, command := range root.Commands() {
		run := command.RunE
		command.RunE = func(cmd *cobra.Command, args []string) error {
			begun = true
			return run(cmd, args)
		}
	}
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)

	removeKindClusters := fakeclusters.KeepKindClusters()
	command, err := root.ExecuteContextC(ctx)
	if left := removeKindClusters(); left != nil {
		say(stderr, "fedrig: %s", printableText(left.Error()))
		if err == nil || errors.Is(err, exitStatus(exitFailed)) {
			err = exitWith(exitHarness)
		}
	}
	if err == nil {
		return 0
	}
	if status, silent := errors.AsType[exitStatus](err); silent {
		return int(status)
	}
	if ctx.Err() != nil && !fault.IsBadInput(err) {
		err = context.Cause(ctx)
	}
	say(stderr, "fedrig: %s", printableText(strings.TrimSpace(err.Error())))
	if !begun {
		say(stderr, "See '%s --help'.", command.CommandPath())
	}
	if !begun || fault.IsBadInput(err) {
		return exitBadInput
	}
	return exitHarness
}

// say prints a line. A closed stream is no reason to stop a run or lose its reports.
func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(w, format+"\n", args...)
}

// printableText keeps the line breaks of a user's text, and spells out other control characters.
func printableText(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = printable.Line(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}
