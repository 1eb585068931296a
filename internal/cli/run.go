package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/internal/batch"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/reports"
)

const maxRepeat = 10_000

type runFlags struct {
	batch.Batch
	selection    batch.Selection
	keep, strict bool
}

func runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run [PATH or NAME ...]",
		Short: "Run scenario files, folders or built-in names; with none, the built-in suite",
		Example: `  fedrig run mcs-bidirectional
  fedrig run mcs-service-replaced --karmada v1.9.0 --strict --out results
  fedrig run -l area=mcs --repeat 5 --shard 0/2
  fedrig run my-scenario.yaml --keep`,
		ValidArgsFunction: completeScenarios,
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args) },
	}
	addKarmadaFlag(cmd, &flags.Options.Options)
	addClusterFlags(cmd, &flags.Options.Options)
	addSelectionFlags(cmd, &flags.selection)
	addTrustFlag(cmd, &flags.Trust)
	addOutFlag(cmd, &flags.Out)
	cmd.Flags().StringVar(&flags.Kubeconfig, "kubeconfig", "", "run on the existing federation in this `FILE`")
	cmd.Flags().IntVar(&flags.Repeat, "repeat", 1, "run each scenario `N` times, and report its rates")
	cmd.Flags().IntVar(&flags.Parallel, "parallel", 0, "run `N` scenarios at once (default by cores and memory)")
	cmd.Flags().BoolVar(&flags.keep, "keep", false, "on a failure, leave the federation up until interrupted")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "exit 1 on known issues, and on those that were not reproduced")
	cmd.MarkFlagsMutuallyExclusive("kubeconfig", "backend")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	ctx, stdout := cmd.Context(), cmd.OutOrStdout()
	if f.Repeat < 1 || f.Repeat > maxRepeat {
		return fault.BadInput("--repeat must be from 1 to %d", maxRepeat)
	}
	if f.Parallel < 0 || f.Parallel == 0 && cmd.Flags().Changed("parallel") {
		return fault.BadInput("--parallel must be 1 or more")
	}
	selected, err := f.selection.Load(args...)
	if err != nil {
		return err
	}
	if err := checkTrust(f.Trust, selected...); err != nil {
		return err
	}
	// A wrong folder is refused before a long build, but cleared only once there is something to run.
	if err := outdir.Check(f.Out); err != nil {
		return err
	}
	progress := newProgress(stdout, cmd.ErrOrStderr())
	defer progress.close()
	f.Progress, f.Started = progress, progress.started
	release, err := fakeclusters.Prepare(ctx, f.Options.Options)
	if err != nil {
		return err
	}
	if f.Out, err = claimOut(f.Out); err != nil {
		return err
	}
	kept := false
	if f.keep {
		f.Keep = func(federation *fakeclusters.Federation, verdict judge.Verdict) {
			kept = true
			progress.pause(func() {
				say(stdout, "%s", describe(verdict.Name, verdict))
				announce(stdout, federation)
			})
			<-ctx.Done()
		}
	}

	say(progress, "Karmada %s, Kubernetes %s, %s members", release.Karmada, release.Kubernetes, release.Backend)
	result := reports.Result{Karmada: release.Karmada, Kubernetes: release.Kubernetes, Backend: string(release.Backend), Strict: f.strict}
	result.Scenarios = f.Run(ctx, selected)
	progress.close()
	err = finish(stdout, f.Out, result)
	if unrun := len(selected)*f.Repeat - len(result.Scenarios); unrun > 0 {
		say(stdout, "%s: %d not run", context.Cause(ctx), unrun)
		if (!kept || err == nil) && !errors.Is(err, exitStatus(exitBadInput)) {
			return exitWith(exitHarness)
		}
	}
	return err
}

// finish writes the four reports, prints the totals, and returns the result's exit status.
func finish(stdout io.Writer, out string, result reports.Result) error {
	for _, rate := range result.Rates() {
		say(stdout, "%s", rate)
	}
	say(stdout, "%s", totals(result))
	if err := reports.Write(out, result); err != nil {
		return err
	}
	say(stdout, "Report: %s", printableText(filepath.Join(out, "report.html")))
	return exitWith(result.ExitStatus(result.Strict))
}
