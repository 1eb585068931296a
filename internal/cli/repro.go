package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/internal/printable"
	"github.com/fedrig/fedrig/internal/repro"
	"github.com/fedrig/fedrig/internal/repro/draft"
	"github.com/fedrig/fedrig/internal/repro/paste"
	"github.com/fedrig/fedrig/internal/yamlfile"
	"github.com/fedrig/fedrig/reports"
	"github.com/fedrig/fedrig/scenarios"
)

type reproFlags struct {
	repro.Live
	out    string
	budget time.Duration
}

func reproCommand() *cobra.Command {
	var flags reproFlags
	cmd := &cobra.Command{
		Use:   "repro FILE ...",
		Short: "Turn a bug report's manifests into scenario.yaml, and hunt for what triggers churn",
		Long: `Read the manifests in YAML, JSON or Markdown files, add what is plainly missing, and try each stir,
a disconnected member and other orders of applying until churn shows or the time is up. The trigger is
written to scenario.yaml under --out, and confirmed on a fresh federation.

Exit status: 1 if churn was found, 0 if not.`,
		Example: "  fedrig repro report.md --karmada v1.9.0 --out found\n  fedrig repro service.yaml policy.yaml --for 10m",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args) },
	}
	addKarmadaFlag(cmd, &flags.Options.Options)
	addClusterFlags(cmd, &flags.Options.Options)
	addOutFlag(cmd, &flags.out)
	cmd.Flags().DurationVar(&flags.budget, "for", 3*time.Minute, "stop hunting after this `DURATION`; building and confirming come on top")
	return cmd
}

func (f *reproFlags) run(cmd *cobra.Command, paths []string) error {
	ctx, stdout := cmd.Context(), cmd.OutOrStdout()
	if f.budget <= 0 {
		return fault.BadInput("--for must be more than 0, such as 5m")
	}
	if err := checkOutside(f.out, paths...); err != nil {
		return err
	}
	drafted, err := readReport(paths)
	if err != nil {
		return fault.BadInput("%w", err)
	}
	tellDraft(stdout, drafted)

	progress := newProgress(stdout, cmd.ErrOrStderr())
	defer progress.close()
	f.Options.Progress, f.Options.Federation, f.Started = progress, drafted.Federation, progress.startedUntold
	release, err := fakeclusters.Prepare(ctx, f.Options.Options)
	if err != nil {
		return err
	}
	if f.out, err = claimOut(f.out); err != nil {
		return err
	}
	if f.Dir, err = outdir.Folder(f.out, "hunt"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(f.Dir) }()

	say(stdout, "Hunting on Karmada %s for up to %s.", release.Karmada, f.budget)
	deadline := time.Now().Add(f.budget)
	outcome, err := repro.Hunt{
		Draft: drafted, Start: f.Start, Run: f.Run,
		Spent: func() bool { return time.Now().After(deadline) },
		Save:  func(s *scenarios.Scenario) error { return saveScenario(f.out, s) },
		Tell:  func(a repro.Attempt) { progress.above(func() { say(stdout, "  %s", printable.Line(a.String())) }) },
	}.Do(ctx)
	progress.close()
	if outcome.Run.Dir == "" {
		return err
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	entry, keepErr := f.entryOf(outcome, drafted, err)
	if keepErr != nil {
		return errors.Join(err, keepErr)
	}
	if err == nil || outcome.Found != nil {
		tellOutcome(stdout, outcome, entry)
	}
	result := reports.Result{Karmada: release.Karmada, Kubernetes: release.Kubernetes, Backend: string(release.Backend), Scenarios: []reports.Entry{entry}}
	return cmp.Or(err, finish(stdout, f.out, result))
}

func readReport(paths []string) (*draft.Draft, error) {
	var report paste.Report
	for _, path := range paths {
		data, err := yamlfile.ReadFile(path)
		if err == nil {
			err = report.Read(path, data)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(report.Manifests) == 0 {
		missing := paths[0] + ":1: found no manifest, which has apiVersion, kind and metadata.name"
		return nil, errors.New(strings.Join(append([]string{missing}, report.Notes...), "\n"))
	}
	return draft.New(report)
}

// checkOutside refuses input that claiming --out could delete.
func checkOutside(out string, paths ...string) error {
	for _, path := range paths {
		if out != "" && path != "" && liesIn(path, out) {
			return fault.BadInput("%s is in %s, which would be cleared: name another folder as --out", path, out)
		}
	}
	return nil
}

// saveScenario replaces scenario.yaml at one stroke, so that an interrupt leaves a whole one.
func saveScenario(out string, scenario *scenarios.Scenario) error {
	text, err := scenario.Marshal()
	if err != nil {
		return err
	}
	path, err := outdir.File(out, repro.ScenarioFile)
	if err != nil {
		return err
	}
	partial, err := outdir.File(out, repro.ScenarioFile+".partial")
	if err == nil {
		err = os.WriteFile(partial, text, 0o644)
	}
	if err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// startedUntold is started for a run whose verdict is not printed.
func (p *progress) startedUntold(label string) (observe func(recording.Entry), finished func()) {
	line := &liveLine{label: label, doing: "starting the federation", since: time.Now()}
	p.above(func() { p.running = append(p.running, line) })
	observe = func(entry recording.Entry) {
		if entry.Step != nil {
			p.update(line, printable.Line(entry.Step.Name), false)
		} else if entry.Change != nil && entry.Change.Verb != recording.Existing {
			p.mu.Lock()
			defer p.mu.Unlock()
			line.changes++
		}
	}
	return observe, func() {
		p.above(func() { p.running = slices.DeleteFunc(p.running, func(other *liveLine) bool { return other == line }) })
	}
}

// entryOf keeps the recording of the run that stands for the hunt.
func (f *reproFlags) entryOf(outcome repro.Outcome, drafted *draft.Draft, failure error) (reports.Entry, error) {
	entry := reports.Entry{Verdict: outcome.Run.Verdict, Description: outcome.Scenario.Spec.Description}
	entry.Notes = slices.Concat(entry.Notes, drafted.Notes)
	for _, attempt := range outcome.Attempts {
		entry.Notes = append(entry.Notes, attempt.String())
	}
	if failure != nil {
		entry.Status, entry.Message, entry.BadInput = judge.Errored, failure.Error(), fault.IsBadInput(failure)
	}
	entry.Command = []string{"fedrig", "run", filepath.Join(f.out, repro.ScenarioFile)}
	for _, flag := range [][]string{{"--karmada", f.Options.Karmada}, {"--kubernetes", f.Options.Kubernetes}, {"--backend", string(f.Options.Backend)}} {
		if flag[1] != "" {
			entry.Command = append(entry.Command, flag...)
		}
	}
	folder, err := outdir.Folder(f.out, repro.Name)
	if err != nil {
		return entry, err
	}
	entry.Folder = filepath.Base(folder)
	return entry, cmp.Or(os.Remove(folder), os.Rename(outcome.Run.Dir, folder))
}

func tellDraft(stdout io.Writer, d *draft.Draft) {
	for _, note := range d.Notes {
		say(stdout, "%s", printable.Line(note))
	}
	var members []string
	for _, member := range d.Federation.Members {
		members = append(members, member.Name)
	}
	say(stdout, "Members: %s", strings.Join(members, ", "))
	if gates := slices.Sorted(maps.Keys(d.Federation.FeatureGates)); len(gates) > 0 {
		say(stdout, "Feature gates: %s", strings.Join(gates, ", "))
	}
}

func tellOutcome(stdout io.Writer, outcome repro.Outcome, entry reports.Entry) {
	file := printable.Line(entry.Command[2])
	if found := outcome.Found; found != nil {
		say(stdout, "%s", describe(repro.Name, outcome.Run.Verdict))
		say(stdout, "Found churn when %s. Hit rate: %d of %s.", found.Trigger, found.Hits, repro.Tries(found.Tries))
		if outcome.Confirmed {
			say(stdout, "%s makes %s, and showed it again on a fresh federation.", file, repro.Tries(outcome.Tries))
		} else {
			say(stdout, "%s makes %s, but has not shown it again; the report is the hunt's own.", file, repro.Tries(outcome.Tries))
		}
		return
	}
	told := map[string]bool{}
	for _, warning := range outcome.Warnings {
		if kind := fmt.Sprint(warning.Rule, warning.Cluster, warning.Kind); !told[kind] {
			told[kind] = true
			say(stdout, "%s", printable.Line(fmt.Sprintf("warning, %s, when %s: %s", warning.Rule, warning.Step, warning.Summary)))
		}
	}
	if !slices.ContainsFunc(entry.Writes, func(w judge.WriteCount) bool { return w.Cluster != recording.ControlPlane && w.Kind == "Service" }) {
		say(stdout, "No Service reached a member, so all that could be found is warnings.")
	}
	if len(outcome.Untried) > 0 {
		say(stdout, "Not reached in the time (see --for): %s.", strings.Join(outcome.Untried, "; "))
	}
	say(stdout, "Found no churn on a member's Service, Endpoints or EndpointSlice. %s holds the objects and the triggers.", file)
}
