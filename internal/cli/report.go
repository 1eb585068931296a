package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/reports"
)

type reportFlags struct {
	out, baseline string
	strict        bool
}

func reportCommand() *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "report DIR ...",
		Short: "Merge result folders, and draw the reports again",
		Long: `Merge result folders, such as shards or runs against several releases, and draw the reports again.
The exit status is that of one run with all their scenarios.`,
		Example: `  fedrig report shard-0 shard-1 --out merged
  fedrig report tonight --baseline last-night`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.run(cmd.OutOrStdout(), args) },
	}
	cmd.Flags().StringVar(&flags.out, "out", "", "`DIR` for the merged result (default in place for one folder, else a new folder in fedrig-out)")
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "list what is newly failing and newly not reproduced since the result in this `DIR`")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "exit 1 on known issues, and on those that were not reproduced")
	return cmd
}

func (f *reportFlags) run(stdout io.Writer, dirs []string) (err error) {
	// All is read before anything is written, since --out may be an input or the baseline.
	inputs := make([]outdir.Input, len(dirs))
	for i, dir := range dirs {
		inputs[i].Dir = dir
		if inputs[i].Result, err = reports.Read(dir); err != nil {
			return fault.BadInput("%w", err)
		}
	}
	var baseline reports.Result
	if f.baseline != "" {
		if baseline, err = reports.Read(f.baseline); err != nil {
			return fault.BadInput("--baseline: %w", err)
		}
	}
	if f.out == "" && len(dirs) == 1 {
		f.out = dirs[0]
	} else if f.out == "" {
		if f.out, err = claimOut(""); err != nil {
			return err
		}
	}

	result, err := outdir.Merge(f.out, inputs)
	if err != nil {
		return err
	}
	result.Strict = result.Strict || f.strict
	if f.baseline != "" {
		result.Baseline = result.Compare(baseline)
		sayShifts(stdout, *result.Baseline)
	} else if len(inputs) == 1 {
		result.Baseline = inputs[0].Result.Baseline
	}
	return finish(stdout, f.out, result)
}

func sayShifts(stdout io.Writer, since reports.Comparison) {
	for _, shift := range since.NewlyFailing {
		say(stdout, "newly failing: %s", shift)
	}
	for _, shift := range since.NewlyNotReproduced {
		say(stdout, "newly not reproduced: %s", shift)
	}
	if len(since.NewlyFailing)+len(since.NewlyNotReproduced) == 0 {
		say(stdout, "Nothing is newly failing or newly not reproduced.")
	}
}
