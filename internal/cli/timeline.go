package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/printable"
)

func timelineCommand() *cobra.Command {
	var namespace string
	cmd := &cobra.Command{
		Use:   "timeline RECORDING [CLUSTER/]KIND/NAME",
		Short: "Print one object's changes, with their diffs and writers",
		Long: `Print one object's changes and refused writes from a recording (its file, or its scenario's folder).
With no CLUSTER, its copies in all clusters are shown. Slices also answer to their Service's name.`,
		Example: "  fedrig timeline results/mcs-service-replaced member2/Service/web\n  fedrig timeline recording.jsonl EndpointSlice/web",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			wanted, err := parseObjectArg(args[1])
			if err != nil {
				return err
			}
			wanted.Namespace = namespace
			return printTimeline(cmd, args[0], wanted)
		},
	}
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "", "only in this `NAMESPACE` (default all)")
	return cmd
}

func parseObjectArg(arg string) (ref recording.Ref, err error) {
	parts := strings.Split(arg, "/")
	if len(parts) == 3 {
		ref.Cluster, parts = parts[0], parts[1:]
	}
	if len(parts) != 2 || parts[0] == "" || parts[1] == "" {
		return ref, fault.BadInput("%q is not [CLUSTER/]KIND/NAME, such as member1/Service/web", arg)
	}
	ref.Kind, ref.Group, _ = strings.Cut(parts[0], ".")
	ref.Name = parts[1]
	return ref, nil
}

func printTimeline(cmd *cobra.Command, path string, wanted recording.Ref) error {
	in, err := openInput(path)
	if err != nil {
		return err
	}
	defer in.close()
	if !in.isRecording {
		return fault.BadInput("%s: line 1: not a recording; 'fedrig check --out DIR' makes one from audit logs", in.path)
	}
	t := timeline{out: cmd.OutOrStdout(), wanted: wanted, states: map[recording.Ref]json.RawMessage{}}
	if err := in.replay(cmd.Context(), t.add); err != nil || t.found {
		return err
	}
	hint := "nor any other of that kind"
	if t.other.Name != "" {
		hint = fmt.Sprintf("but it has, for one, %s/%s/%s", t.other.Cluster, t.other.Kind, t.other.Name)
	}
	return fault.BadInput("%s holds no such %s named %s, %s", in.path, wanted.Kind, wanted.Name, hint)
}

// timeline prints the entries that concern the wanted object.
type timeline struct {
	out io.Writer
	// wanted matches anything where it is empty.
	wanted recording.Ref
	start  time.Time
	states map[recording.Ref]json.RawMessage
	// step is the latest step, until it has been printed.
	step  string
	found bool
	// other is some object of the wanted kind, to suggest if nothing is found.
	other recording.Ref
}

func (t *timeline) add(entry recording.Entry) {
	switch attempt := entry.Attempt; {
	case entry.Header != nil:
		t.start = entry.Header.Time
	case entry.Step != nil:
		t.step = entry.Step.Name
	case entry.Change != nil && t.matches(entry.Change.Ref, entry.Change.Object):
		t.printChange(entry.Change)
	case attempt != nil && attempt.Code >= http.StatusBadRequest && t.matches(attempt.Ref, t.states[attempt.Ref]):
		t.printWrite(attempt.Time, attempt.Ref, attempt.Verb, fmt.Sprintf(", by %s, refused with %d %s", attempt.Writer, attempt.Code, attempt.Message))
	}
}

func (t *timeline) matches(ref recording.Ref, object json.RawMessage) bool {
	want := t.wanted
	if !strings.EqualFold(ref.Kind, want.Kind) || cmp.Or(want.Group, ref.Group) != ref.Group {
		return false
	}
	t.other = ref
	named := ref.Name == want.Name ||
		ref.Kind == "EndpointSlice" && gjson.GetBytes(object, `metadata.labels.kubernetes\.io/service-name`).Str == want.Name
	return named && cmp.Or(want.Cluster, ref.Cluster) == ref.Cluster && cmp.Or(want.Namespace, ref.Namespace) == ref.Namespace
}

func (t *timeline) printChange(c *recording.Change) {
	before := t.states[c.Ref]
	if t.states[c.Ref] = c.Object; c.Verb == recording.Delete {
		delete(t.states, c.Ref)
	}
	by := ""
	if c.Verb != recording.Existing {
		by = ", by " + cmp.Or(c.Writer, "an unknown writer")
	}
	if c.ByStep {
		by += " (a step)"
	}
	t.printWrite(c.Time, c.Ref, string(c.Verb), by)
	if c.Verb != recording.Update {
		return
	}
	if len(before) == 0 || len(c.Object) == 0 {
		t.print("             (what changed was not recorded)")
		return
	}
	for _, d := range recording.Diff(before, c.Object) {
		if d.Reordered {
			d.Field += " (order only)"
		}
		t.print("             %s: %s -> %s", d.Field, cmp.Or(string(d.Before), "(absent)"), cmp.Or(string(d.After), "(absent)"))
	}
}

func (t *timeline) printWrite(at time.Time, ref recording.Ref, verb, rest string) {
	if t.step != "" {
		t.print("--- %s", t.step)
	}
	t.step, t.found = "", true
	t.print("%+8.3fs  %s  %s %s %s%s", at.Sub(t.start).Seconds(), ref.Cluster, verb, ref.Kind, strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/"), rest)
}

func (t *timeline) print(format string, args ...any) {
	say(t.out, "%s", printable.Line(fmt.Sprintf(format, args...)))
}
