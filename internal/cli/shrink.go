package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/printable"
	"github.com/fedrig/fedrig/internal/repro"
	"github.com/fedrig/fedrig/internal/shrink"
	"github.com/fedrig/fedrig/scenarios"
)

type shrinkFlags struct {
	harness.Options
	out      string
	parallel int
}

func shrinkCommand() *cobra.Command {
	var flags shrinkFlags
	cmd := &cobra.Command{
		Use:   "shrink SCENARIO",
		Short: "Write the smallest scenario that still fails the same way",
		Long: `Drop steps, objects and members while the same rule fires on the same kind, or the same step fails.
Each candidate runs on a fresh federation, as often as the measured hit rate calls for. scenario.yaml
under --out is the smallest so far at all times, so an interrupt loses nothing.

Exit status: 0 when done, 2 if the scenario does not fail.`,
		Example:           "  fedrig shrink found/scenario.yaml --out small\n  fedrig shrink mcs-bidirectional --karmada v1.9.0",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeScenarios,
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	addKarmadaFlag(cmd, &flags.Options.Options)
	addClusterFlags(cmd, &flags.Options.Options)
	addTrustFlag(cmd, &flags.Trust)
	cmd.Flags().StringVar(&flags.out, "out", "", "`DIR` for scenario.yaml (default a new folder in fedrig-out)")
	cmd.Flags().IntVar(&flags.parallel, "parallel", 1, "try `N` candidates at once")
	return cmd
}

func (f *shrinkFlags) run(cmd *cobra.Command, pathOrName string) error {
	ctx, stdout := cmd.Context(), cmd.OutOrStdout()
	if f.parallel < 1 {
		return fault.BadInput("--parallel must be 1 or more")
	}
	scenario, err := loadOne(pathOrName, f.Trust)
	if err != nil {
		return err
	}
	if err := checkOutside(f.out, scenario.Path); err != nil {
		return err
	}
	progress := newProgress(stdout, cmd.ErrOrStderr())
	defer progress.close()
	f.Progress, f.Trust = progress, f.Trust || scenario.Path == ""
	release, err := fakeclusters.Prepare(ctx, f.Options.Options)
	if err != nil {
		return err
	}
	if f.out, err = claimOut(f.out); err != nil {
		return err
	}

	say(stdout, "Shrinking %s on Karmada %s: %s.", scenario.Metadata.Name, release.Karmada, shrink.Size(scenario))
	result, err := shrink.Shrinker{
		Parallel: f.parallel,
		Save:     func(s *scenarios.Scenario) error { return saveScenario(f.out, s) },
		Say: func(format string, args ...any) {
			progress.above(func() { say(stdout, "%s", printable.Line(fmt.Sprintf(format, args...))) })
		},
		Run: func(ctx context.Context, s *scenarios.Scenario, observe func(recording.Entry)) judge.Verdict {
			show, finished := progress.startedUntold(shrink.Size(s))
			defer finished()
			options := f.Options
			options.Observe = func(entry recording.Entry) {
				show(entry)
				observe(entry)
			}
			return harness.Run(ctx, s, options)
		},
	}.Shrink(ctx, scenario)
	progress.close()
	if result.Best != nil {
		file := filepath.Join(f.out, repro.ScenarioFile)
		say(stdout, "%s", printable.Line(fmt.Sprintf("After %d runs, %s shows %s with %s.", result.Runs, file, result.Goal, shrink.Size(result.Best))))
	}
	return err
}
