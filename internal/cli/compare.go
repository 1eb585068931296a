package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/batch"
	"github.com/fedrig/fedrig/internal/compare"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/printable"
	"github.com/fedrig/fedrig/reports"
)

type compareFlags struct {
	batch.Batch
	releases []string
	strict   bool
}

func compareCommand() *cobra.Command {
	var flags compareFlags
	cmd := &cobra.Command{
		Use:   "compare SCENARIO --karmada A --karmada B",
		Short: "Show what two releases of Karmada did differently",
		Long: `Run a scenario on two releases, one after the other, and show their verdicts, findings and writes
side by side. The exit status is that of run, over both.`,
		Example:           "  fedrig compare mcs-bidirectional --karmada v1.9.0 --karmada v1.18.2\n  fedrig compare found/scenario.yaml --karmada v1.18.2 --karmada ~/src/karmada",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeScenarios,
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	cmd.Flags().StringArrayVar(&flags.releases, "karmada", nil, "Karmada `VERSION`, branch or source folder; give it twice")
	addClusterFlags(cmd, &flags.Options.Options)
	addTrustFlag(cmd, &flags.Trust)
	addOutFlag(cmd, &flags.Out)
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "exit 1 on known issues, and on those that were not reproduced")
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, pathOrName string) error {
	ctx, stdout := cmd.Context(), cmd.OutOrStdout()
	if len(f.releases) != 2 {
		return fault.BadInput("give --karmada twice, as in --karmada v1.9.0 --karmada %s", fakeclusters.DefaultKarmada)
	}
	scenario, err := loadOne(pathOrName, f.Trust)
	if err != nil {
		return err
	}
	if err := checkOutside(f.Out, scenario.Path); err != nil {
		return err
	}
	progress := newProgress(stdout, cmd.ErrOrStderr())
	defer progress.close()
	f.Progress = progress
	// Both first, so that a mistyped second release does not wait for the first one's run.
	var releases [2]fakeclusters.Release
	for i := range releases {
		f.Karmada = f.releases[i]
		if releases[i], err = fakeclusters.Prepare(ctx, f.Options.Options); err != nil {
			return err
		}
	}
	if f.Out, err = claimOut(f.Out); err != nil {
		return err
	}

	result := reports.Result{
		Karmada: releases[0].Karmada + ", " + releases[1].Karmada, Kubernetes: releases[0].Kubernetes, Backend: string(releases[0].Backend), Strict: f.strict,
	}
	var sides []compare.Side
	for i, release := range releases {
		if ctx.Err() != nil {
			break
		}
		f.Karmada = f.releases[i]
		f.Started = func(label string) (func(recording.Entry), func(reports.Entry)) {
			return progress.started(label + " on " + printable.Line(f.Karmada))
		}
		entry := f.One(ctx, scenario, 0)
		entry.Release = reports.Release{Karmada: release.Karmada, Kubernetes: release.Kubernetes, Backend: string(release.Backend)}
		result.Scenarios, sides = append(result.Scenarios, entry), append(sides, compare.Side{Label: f.Karmada, Verdict: entry.Verdict})
	}
	progress.close()
	if len(sides) == len(releases) {
		say(stdout, "\n%s", compare.Table(sides[0], sides[1]))
	}
	if len(sides) == 0 {
		return context.Cause(ctx)
	}
	if err = finish(stdout, f.Out, result); len(sides) < len(releases) {
		return context.Cause(ctx)
	}
	return err
}
