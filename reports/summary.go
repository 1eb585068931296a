package reports

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/judge"
)

const (
	// summaryBytes ends the details well before the 1 MiB at which GitHub drops a job summary.
	summaryBytes    = 512 << 10
	summaryFindings = 3
	blockCharacters = 6000
)

// markdownText escapes what could start markup in the middle of a line. The comment, which shows
// as nothing, keeps GitHub from notifying someone whose name follows an @.
var markdownText = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "#", `\#`, "$", `\$`,
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "|", "&#124;", "://", `\://`, "www.", `www\.`, "@", "@<!-- -->",
)

var backticks = regexp.MustCompile("`+")

// inline makes a user's text safe anywhere in a line but at its start.
func inline(s string) string { return markdownText.Replace(oneLine(s)) }

// fenced makes a code block with a fence that the text cannot close.
func fenced(s string) string {
	s = visible(strings.TrimRight(s, "\n"))
	fence := "```"
	for _, run := range backticks.FindAllString(s, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + "\n" + s + "\n" + fence + "\n\n"
}

func writeSummary(w io.Writer, result Result) error {
	var b strings.Builder
	fmt.Fprintf(&b, "# fedrig: %s\n\n", result.tally())
	if setting := result.setting(); setting != "" {
		fmt.Fprintf(&b, "Run with %s.\n\n", inline(setting))
	}
	if result.Baseline != nil {
		b.WriteString(summarizeBaseline(*result.Baseline))
	}
	rows := result.overview()
	if len(rows) > 0 {
		b.WriteString("| Scenario | Result | Time | Note |\n|---|---|--:|---|\n")
		for _, row := range rows {
			fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", inline(row.Label), row.Outcome(), seconds(row.Seconds), inline(row.Note))
		}
		b.WriteString("\n")
	}
	for _, row := range rows {
		for _, share := range row.Statuses {
			if share.Status != judge.Passed && share.Status != judge.Skipped && b.Len() < summaryBytes {
				b.WriteString(summarizeEntry(firstWith(row.Entries, share.Status), row.distinction))
			}
		}
	}
	if b.Len() >= summaryBytes {
		b.WriteString("Further details are left out for length. ")
	}
	fmt.Fprintf(&b, "%s has the timelines and the field diffs.\n", HTMLFile)
	_, err := io.WriteString(w, b.String())
	return err
}

func summarizeBaseline(c Comparison) string {
	if len(c.NewlyFailing)+len(c.NewlyNotReproduced) == 0 {
		return "Nothing is newly failing or newly not reproduced since the baseline.\n\n"
	}
	var b strings.Builder
	b.WriteString("| Since the baseline | Scenario |\n|---|---|\n")
	for _, shift := range c.NewlyFailing {
		fmt.Fprintf(&b, "| **Newly failing** | %s |\n", inline(shift.String()))
	}
	for _, shift := range c.NewlyNotReproduced {
		fmt.Fprintf(&b, "| **Newly not reproduced** | %s |\n", inline(shift.String()))
	}
	return b.String() + "\n"
}

func summarizeEntry(e Entry, distinction string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s: %s\n\n", inline(qualified(e.title(), distinction)), e.Status)
	if e.Description != "" {
		fmt.Fprintf(&b, "Scenario: %s\n\n", inline(strings.Join(strings.Fields(e.Description), " ")))
	}
	if e.FailedStep != "" {
		fmt.Fprintf(&b, "Failed at: %s\n\n", inline(e.FailedStep))
	}
	for _, link := range e.IssueLinks {
		if isWebLink(link) {
			fmt.Fprintf(&b, "Known issue: <%s>\n\n", link)
		} else {
			fmt.Fprintf(&b, "Known issue: %s\n\n", inline(link))
		}
	}
	if message := e.ownMessage(); message != "" {
		b.WriteString(fenced(clip(message, blockCharacters)))
	}
	shown := slices.DeleteFunc(slices.Clone(e.leadingFindings(summaryFindings)), func(f judge.Finding) bool { return f.Severity != judge.Error })
	for _, finding := range shown {
		b.WriteString(fenced(clip(finding.Story(), blockCharacters)))
	}
	if rest := len(e.Findings) - len(shown); rest > 0 {
		fmt.Fprintf(&b, "Not shown here: %s.\n\n", plural(rest, "finding"))
	}
	for _, note := range e.Notes {
		fmt.Fprintf(&b, "Note: %s\n\n", inline(note))
	}
	if len(e.Command) > 0 {
		b.WriteString("Run it again:\n\n" + fenced(shellCommand(e.Command)))
	}
	return b.String()
}
