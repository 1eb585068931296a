package cli

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/internal/watch"
	"github.com/fedrig/fedrig/reports"
)

type watchFlags struct {
	watch.Options
	duration time.Duration
	out      string
}

func watchCommand() *cobra.Command {
	var flags watchFlags
	cmd := &cobra.Command{
		Use:   "watch --kubeconfig FILE",
		Short: "Judge running clusters, read-only, and print churn as it happens",
		Long: `Judge running clusters until interrupted. It only lists and watches, and never Secrets.
The context karmada or karmada-apiserver is the control plane, and the members are the contexts named
after its Clusters. With no such context, the current one is watched as a member.`,
		Example: `  fedrig watch --kubeconfig federation.config --for 10m --out watched
  fedrig watch --kubeconfig karmada.config:members.config -n shop --kinds Service,Deployment
  fedrig watch --kubeconfig federation.config --context member1=kind-one`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	cmd.Flags().StringVar(&flags.Kubeconfig, "kubeconfig", "", "the `FILE` with the clusters' contexts (required)")
	cmd.Flags().StringArrayVar(&flags.Contexts, "context", nil, "watch this `[MEMBER=]CONTEXT`, and no member that is not named; may be repeated")
	cmd.Flags().StringSliceVarP(&flags.Namespaces, "namespace", "n", nil, "judge only these `NAMESPACES` (default all)")
	cmd.Flags().StringSliceVar(&flags.Kinds, "kinds", nil, "the `KINDS` on which a finding is an error (default Service,Endpoints,EndpointSlice)")
	cmd.Flags().DurationVar(&flags.duration, "for", 0, "end after this `DURATION` (default when interrupted)")
	cmd.Flags().StringVar(&flags.out, "out", "", "`DIR` for the reports and the recording (default none)")
	return cmd
}

func (f *watchFlags) run(cmd *cobra.Command) error {
	ctx, stdout := cmd.Context(), cmd.OutOrStdout()
	if f.Kubeconfig == "" {
		return fault.BadInput("watch needs --kubeconfig FILE; it never picks one by itself")
	}
	if cmd.Flags().Changed("for") && f.duration <= 0 {
		return fault.BadInput("--for must be more than 0")
	}
	watching, err := watch.Start(ctx, f.Options)
	if err != nil {
		return err
	}
	// Only now, so that a mistake in the other flags clears no earlier result.
	folder, err := f.claimFolder()
	if err != nil {
		watching.Abandon()
		return err
	}
	until := "until interrupted"
	if f.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.duration)
		defer cancel()
		until = "for " + f.duration.String()
	}
	say(cmd.ErrOrStderr(), "Watching %s %s.", printableText(strings.Join(watching.Clusters, ", ")), until)
	for _, note := range watching.Notes {
		say(cmd.ErrOrStderr(), "%s", printableText(note))
	}
	verdict, err := watching.Judge(ctx, folder, func(news string) {
		say(stdout, "%s %s", time.Now().Format(time.TimeOnly), printableText(news))
	})
	if err != nil {
		return err
	}
	sumUp(cmd, verdict)
	result := reports.Result{Backend: string(fakeclusters.Existing), Scenarios: []reports.Entry{{Verdict: verdict, Folder: filepath.Base(folder)}}}
	if f.out == "" {
		return exitWith(result.ExitStatus(false))
	}
	return finish(stdout, f.out, result)
}

func (f *watchFlags) claimFolder() (folder string, err error) {
	if f.out == "" {
		return "", nil
	}
	if f.out, err = claimOut(f.out); err != nil {
		return "", err
	}
	return outdir.Folder(f.out, watch.Name)
}

// sumUp gives each finding's final count. Its story has been told.
func sumUp(cmd *cobra.Command, verdict judge.Verdict) {
	const lines = 20
	stdout := cmd.OutOrStdout()
	say(stdout, "%s  watch  (%.1fs, %d objects judged)", strings.ToUpper(string(verdict.Status)), verdict.Seconds, verdict.ObjectsJudged)
	if verdict.Status == judge.Errored {
		say(stdout, "    %s", printableText(verdict.Message))
	}
	for _, finding := range verdict.Findings[:min(lines, len(verdict.Findings))] {
		say(stdout, "    %s, %s, %dx: %s", finding.Severity, finding.Rule, finding.Count, printableText(finding.Summary))
	}
	if more := len(verdict.Findings) - lines; more > 0 {
		say(stdout, "    and %d more findings", more)
	}
	for _, note := range verdict.Notes {
		say(stdout, "    note: %s", printableText(note))
	}
}
