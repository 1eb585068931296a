package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fedrig/fedrig/harness/recording"
)

// failure is an error finding or a step that failed.
type failure struct {
	rule    Rule
	step    string
	within  []string
	message string
}

// Verdict judges the recording as far as it has been added.
func (j *Judge) Verdict() Verdict {
	entries := j.entries()
	v := Verdict{
		Name:          j.header.Name,
		Seconds:       j.last.Sub(j.first).Seconds(),
		BootSeconds:   j.header.BootSeconds,
		ObjectsJudged: j.judged,
		Findings:      findingsOf(entries),
		Notes:         j.notes(),
		Steps:         j.stepResults(entries),
		Writes:        j.writeCounts(),
	}
	j.decide(&v, j.failures(entries))
	switch {
	case j.end != nil && j.end.Error != "":
		v.Status, v.Message, v.BadInput, v.IssueLinks = Errored, j.end.Error, j.end.BadInput, nil
	case j.problem != "":
		v.Status, v.Message, v.IssueLinks = Errored, j.problem, nil
	}
	return v
}

func (j *Judge) failures(entries []ledgerEntry) []failure {
	var failures []failure
	if failed := j.steps.failed; failed != nil {
		failures = append(failures, failure{Assert, failed.Name, failed.names(), j.steps.failure})
	}
	for _, entry := range entries {
		if entry.Severity == Error {
			failures = append(failures, failure{entry.Rule, entry.Step, entry.within, entry.Summary})
		}
	}
	return failures
}

func (j *Judge) decide(v *Verdict, failures []failure) {
	issues := j.header.KnownIssues
	if len(failures) == 0 {
		v.Status = Passed
		for _, issue := range issues {
			v.Status, v.Message = NotReproduced, "the failure that a known issue expects did not happen"
			v.IssueLinks = union(v.IssueLinks, []string{issue.Link})
		}
		return
	}
	v.Status, v.FailedStep, v.Message = Known, failures[0].step, failures[0].message
	for _, f := range failures {
		i := slices.IndexFunc(issues, f.expectedBy)
		if i < 0 {
			// Where some failures were expected, the news is the one that was not.
			v.Status, v.FailedStep, v.Message, v.IssueLinks = Failed, f.step, f.message, nil
			return
		}
		v.IssueLinks = union(v.IssueLinks, []string{issues[i].Link})
	}
}

func (f failure) expectedBy(issue recording.KnownIssue) bool {
	byRule := slices.Contains(issue.Rules, string(f.rule)) || len(issue.Rules) == 0 && f.rule != Crash
	return byRule && (issue.Step == "" || slices.Contains(f.within, issue.Step))
}

func (j *Judge) notes() []string {
	notes := slices.Clone(j.header.Notes)
	if j.end == nil {
		notes = append(notes, "The recording was cut short, and is judged as far as it goes.")
	}
	if len(j.steps.results) == maxStepResults {
		notes = append(notes, fmt.Sprintf("Only the first %d steps are listed.", maxStepResults))
	}
	return notes
}

func (j *Judge) stepResults(entries []ledgerEntry) []StepResult {
	listed := steps{results: slices.Clone(j.steps.results)}
	for _, open := range j.steps.open {
		if open.result >= 0 {
			listed.results[open.result].Seconds = j.last.Sub(open.Time).Seconds()
		}
	}
	for _, entry := range entries {
		if entry.Severity == Error {
			listed.markFailed(entry.opener)
		}
	}
	return listed.results
}

func (j *Judge) writeCounts() []WriteCount {
	var counts []WriteCount
	for _, count := range j.writes {
		counts = append(counts, *count)
	}
	slices.SortFunc(counts, func(a, b WriteCount) int {
		return cmp.Or(cmp.Compare(a.Writer, b.Writer), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Kind, b.Kind))
	})
	return counts
}
