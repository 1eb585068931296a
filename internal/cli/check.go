package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/auditlog"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/ledger"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/internal/redact"
	"github.com/fedrig/fedrig/internal/unscripted"
	"github.com/fedrig/fedrig/reports"
)

type checkFlags struct {
	out     string
	strict  bool
	silence time.Duration
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check [CLUSTER=]FILE ...",
		Short: "Judge a recording again, or Kubernetes audit logs, offline",
		Long: `Judge one recording (its file, or its scenario's folder), or the audit logs of any number of
clusters, plain or gzip. Name Karmada's own cluster karmada; a log with no name counts as a member.
In audit logs, kubectl's writes stand for steps and silences end stretches.`,
		Example: `  fedrig check results/mcs-bidirectional
  fedrig check karmada=host.log member1=m1.log member1=m1-older.log.gz --out checked`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args) },
	}
	cmd.Flags().StringVar(&flags.out, "out", "", "`DIR` for the reports and the recording (default none)")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "exit 1 on known issues, and on those that were not reproduced")
	cmd.Flags().DurationVar(&flags.silence, "silence", unscripted.DefaultSilence, "in audit logs, the pause that ends a stretch")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) error {
	if f.silence <= 0 {
		return fault.BadInput("--silence must be more than 0")
	}
	logs, err := auditlog.New()
	if err != nil {
		return err
	}
	defer func() { _ = logs.Close() }()
	header := recording.Header{Name: "audit-logs"}
	for i, arg := range args {
		cluster, path := splitClusterArg(arg)
		in, err := openInput(path)
		if err != nil {
			return err
		}
		switch {
		case f.out != "" && liesIn(in.path, f.out):
			err = fault.BadInput("%s lies in %s, which --out would clear: name another folder", in.path, f.out)
		case in.isRecording && (len(args) > 1 || cluster != ""):
			err = fault.BadInput("%s is a recording, which is checked alone and with no CLUSTER=", in.path)
		case in.isRecording:
			defer in.close()
			return f.judge(cmd, in.path, func(emit func(recording.Entry)) error { return replayRedacted(cmd.Context(), in, emit) })
		case cluster == "" && len(args) > 1:
			cluster = fmt.Sprint("member-", i+1)
			header.Notes = append(header.Notes, fmt.Sprintf("%s had no CLUSTER=, and counts as %s.", filepath.Base(path), cluster))
		}
		if err == nil {
			err = logs.Read(cmd.Context(), cmp.Or(cluster, "member"), in.path, in.text)
		}
		if in.close(); err != nil {
			return err
		}
	}
	return f.judge(cmd, args[0], func(emit func(recording.Entry)) error { return logs.Replay(cmd.Context(), header, f.silence, emit) })
}

// replayRedacted takes no chance on a recording that something other than fedrig wrote.
func replayRedacted(ctx context.Context, in *input, emit func(recording.Entry)) error {
	redactor := redact.New()
	return in.replay(ctx, func(entry recording.Entry) {
		if entry.Change != nil {
			entry.Change.Object = redactor.Object(entry.Change.Object)
		}
		if entry.Attempt != nil {
			entry.Attempt.Message = redactor.Text(entry.Attempt.Message)
		}
		emit(entry)
	})
}

// judge judges the entries that replay emits, tells the verdict, and writes what --out asks for.
func (f *checkFlags) judge(cmd *cobra.Command, source string, replay func(emit func(recording.Entry)) error) error {
	var (
		header  *recording.Header
		folder  string
		book    *ledger.Ledger
		openErr error
	)
	// The folder is claimed only once the input has shown a header, so that bad input clears nothing.
	err := replay(func(entry recording.Entry) {
		if header == nil {
			header = entry.Header
			folder, book, openErr = f.openLedger(header.Name)
		}
		if book != nil {
			book.Add(entry)
		}
	})
	if book == nil {
		return cmp.Or(err, openErr)
	}
	if err := cmp.Or(err, book.Close()); err != nil {
		return err
	}
	verdict := book.Verdict()
	if verdict.ObjectsJudged == 0 && len(verdict.Findings) == 0 && (verdict.Status == judge.Passed || verdict.Status == judge.NotReproduced) {
		return fault.BadInput("%s: nothing to judge: it shows no change, and no Service, Endpoints or EndpointSlice of a member", source)
	}
	stdout := cmd.OutOrStdout()
	say(stdout, "%s", describe(verdict.Name, verdict))
	result := reports.Result{
		Karmada: header.Karmada, Kubernetes: header.Kubernetes, Backend: header.Backend, Strict: f.strict,
		Scenarios: []reports.Entry{{Verdict: verdict, Folder: filepath.Base(folder)}},
	}
	if f.out == "" {
		say(stdout, "%d objects judged. For a report, add --out DIR.", verdict.ObjectsJudged)
		return exitWith(result.ExitStatus(f.strict))
	}
	return finish(stdout, f.out, result)
}

func (f *checkFlags) openLedger(name string) (folder string, book *ledger.Ledger, err error) {
	if f.out != "" {
		if f.out, err = claimOut(f.out); err != nil {
			return "", nil, err
		}
		if folder, err = outdir.Folder(f.out, name); err != nil {
			return "", nil, err
		}
	}
	book, err = ledger.Open(folder, nil)
	return folder, book, err
}
