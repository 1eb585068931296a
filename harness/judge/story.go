package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/printable"
)

// Story tells the finding in a few plain lines, fit for a bug report: what churned, how often, who
// wrote it, and the chain of changes that led to the first time. It ends without a line break.
func (f Finding) Story() string {
	lines := strings.Split(fmt.Sprintf("%s (%s): %s", f.Rule, f.Severity, f.Summary), "\n")
	for i := 1; i < len(lines); i++ {
		lines[i] = "    " + strings.ReplaceAll(lines[i], "\t", "  ") // the tail of a log
	}
	facts := "  It happened once"
	if f.Count != 1 {
		facts = fmt.Sprintf("  It happened %d times", f.Count)
	}
	if f.Step != "" {
		facts += fmt.Sprintf(", in %q", f.Step)
	}
	if len(f.Writers) > 0 && f.Rule != Crash {
		facts += ". Written by " + strings.Join(f.Writers, ", ")
	}
	lines = append(lines, facts+".")
	if len(f.Trail) > 1 {
		lines = append(lines, "  What led to it:")
		lines = append(lines, f.trailLines()...)
	}
	for i, line := range lines {
		lines[i] = printable.Line(line)
	}
	return strings.Join(lines, "\n")
}

func (f Finding) trailLines() []string {
	clusterWidth := 0
	for _, link := range f.Trail {
		clusterWidth = max(clusterWidth, len(link.Cluster))
	}
	var lines []string
	for _, link := range f.Trail {
		writer := cmp.Or(link.Writer, "an unknown writer")
		if link.Step != "" {
			writer = fmt.Sprintf("the step %q", link.Step)
		}
		name := link.Name
		if isWork(link.Ref) {
			name = link.Namespace + "/" + name // which says what member it is for
		}
		if slices.Contains(link.Added, "/metadata/deletionTimestamp") {
			link.Verb, link.Fields = "start to delete", nil
		}
		line := fmt.Sprintf("    %+.3fs  %-*s  %s %s %s, by %s",
			link.Time.Sub(f.Trail[0].Time).Seconds(), clusterWidth, link.Cluster, link.Verb, link.Kind, name, writer)
		if len(link.Fields) > 0 {
			line += ": " + listFields(link.markedFields(), 2)
		}
		lines = append(lines, line)
	}
	return lines
}

func summary(o occurrence) string {
	return strings.TrimSpace(describe(o.object.Ref) + " " + o.what + " " + listFields(tellingFirst(o.fields), 3))
}

func describe(ref recording.Ref) string {
	name := cmp.Or(ref.Name, "(no name yet)")
	if ref.Namespace != "" {
		name = ref.Namespace + "/" + name
	}
	if ref.Kind == kindComponent {
		return name + " in " + ref.Cluster
	}
	return ref.Kind + " " + name + " in " + ref.Cluster
}

func listFields(fields []string, limit int) string {
	if len(fields) <= limit {
		return strings.Join(fields, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(fields[:limit], ", "), len(fields)-limit)
}

// markedFields says of each field whether it came or went.
func (l Link) markedFields() []string {
	marked := slices.Clone(l.Fields)
	for i, field := range marked {
		if slices.Contains(l.Added, field) {
			marked[i] += " added"
		} else if slices.Contains(l.Removed, field) {
			marked[i] += " removed"
		}
	}
	return marked
}

// tellingFirst sorts fields by how much they tell: content, labels, other metadata, and last those
// that only follow from others.
func tellingFirst(fields []string) []string {
	rank := func(field string) int {
		switch {
		case isDigest(field), isStatus(field), field == appliedPlacement,
			field == "/metadata/deletionGracePeriodSeconds", field == "/spec/resource/resourceVersion":
			return 3
		case isContent(field):
			return 0
		case under(inManifest(field), "/metadata/labels"):
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(fields), func(a, b string) int { return rank(a) - rank(b) })
}
