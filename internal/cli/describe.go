package cli

import (
	"fmt"
	"strings"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/reports"
)

// describe tells a verdict: the first few errors with their stories, and other findings in a line each.
func describe(label string, verdict judge.Verdict) string {
	const stories, lines = 4, 12
	text := fmt.Sprintf("%s  %s", strings.ToUpper(string(verdict.Status)), label)
	if verdict.BootSeconds > 0 {
		text += fmt.Sprintf("  (%.1fs, boot %.1fs, %d objects judged)", verdict.Seconds, verdict.BootSeconds, verdict.ObjectsJudged)
	}
	var details []string
	if verdict.FailedStep != "" {
		details = append(details, "at: "+verdict.FailedStep)
	}
	if verdict.Message != "" && (len(verdict.Findings) == 0 || verdict.Message != verdict.Findings[0].Summary) {
		details = append(details, verdict.Message)
	}
	for _, link := range verdict.IssueLinks {
		details = append(details, "known issue: "+link)
	}
	findings := withoutRepeats(verdict.Findings)
	for i, finding := range findings {
		switch {
		case i < stories && finding.Severity == judge.Error:
			details = append(details, strings.TrimRight(finding.Story(), "\n"))
		case i < lines:
			details = append(details, fmt.Sprintf("%s, %s%s: %s", finding.Severity, finding.Rule, times(finding.Count), finding.Summary))
		case i == lines:
			details = append(details, fmt.Sprintf("and %d more findings, in the report", len(findings)-lines))
		}
	}
	for _, note := range verdict.Notes {
		details = append(details, "note: "+note)
	}
	for _, detail := range details {
		text += "\n    " + strings.ReplaceAll(detail, "\n", "\n    ")
	}
	return printableText(text)
}

// withoutRepeats adds up the warnings that differ only in their step.
func withoutRepeats(findings []judge.Finding) (merged []judge.Finding) {
	at := map[string]int{}
	for _, finding := range findings {
		key := fmt.Sprint(finding.Severity, finding.Rule, finding.Summary)
		if i, seen := at[key]; seen && finding.Severity == judge.Warning {
			merged[i].Count += finding.Count
			continue
		}
		at[key], merged = len(merged), append(merged, finding)
	}
	return merged
}

func times(count int) string {
	if count < 2 {
		return ""
	}
	return fmt.Sprintf(" (%d times)", count)
}

// totals counts a result's statuses.
func totals(result reports.Result) string {
	counts := map[judge.Status]int{}
	for _, entry := range result.Scenarios {
		counts[entry.Status]++
	}
	text := fmt.Sprintf("%d passed, %d failed", counts[judge.Passed], counts[judge.Failed])
	for _, status := range []judge.Status{judge.Known, judge.NotReproduced, judge.Skipped, judge.Errored} {
		if counts[status] > 0 {
			text += fmt.Sprintf(", %d %s", counts[status], status)
		}
	}
	return text
}
