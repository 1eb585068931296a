package unscripted

import (
	"strings"
	"testing"
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

func TestStream(t *testing.T) {
	type write struct {
		after  time.Duration
		writer string
	}
	busy := make([]write, 9)
	for i := range busy {
		busy[i] = write{4 * time.Second, "c"}
	}
	for name, c := range map[string]struct {
		writes []write
		want   string
	}{
		"a silence ends a stretch":  {[]write{{0, "c"}, {4 * time.Second, "c"}, {5 * time.Second, "c"}}, "| c c | c"},
		"one command is one step":   {[]write{{0, "kubectl"}, {time.Millisecond, "kubectl"}, {time.Millisecond, "c"}}, "| ( kubectl! kubectl! c )"},
		"two share their stretch":   {[]write{{0, "kubectl"}, {time.Second, "kubectl"}}, "| ( kubectl! ) ( kubectl! )"},
		"changes without a pause":   {busy, "| c c c c c c c c unrest c"},
		"but not if a person drove": {append(append(busy[:5:5], write{0, "karmadactl"}), busy[:4]...), "| c c c c c ( karmadactl! c c c c )"},
	} {
		var got []string
		s := New(DefaultSilence, func(e recording.Entry) {
			switch {
			case e.Stretch != nil:
				got = append(got, "|")
			case e.Step != nil:
				got = append(got, "(")
			case e.StepEnd != nil:
				got = append(got, ")")
			case e.Unrest != nil && e.Unrest.Inferred:
				got = append(got, "unrest")
			case e.Change != nil && e.Change.ByStep:
				got = append(got, e.Change.Writer+"!")
			case e.Change != nil:
				got = append(got, e.Change.Writer)
			}
		})
		now := time.Unix(0, 0)
		for _, w := range c.writes {
			now = now.Add(w.after)
			s.Add(recording.Entry{Change: &recording.Change{Verb: recording.Update, Time: now, Writer: w.writer}})
		}
		s.Add(recording.Entry{End: &recording.End{Time: now}})
		if text := strings.Join(got, " "); text != c.want {
			t.Errorf("%s: got %q, want %q", name, text, c.want)
		}
	}
}
