package shrink

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/scenarios"
)

// Goal is the way in which a scenario fails: one rule on one kind, or one step.
type Goal struct {
	// finding has no rule if a step failed.
	finding judge.Finding
	// step matches the name of the step that failed, and words are those of its message.
	step  *regexp.Regexp
	words []string
}

// goalOf returns the failure that a verdict leads with, which is no known one if there is another.
func goalOf(verdict judge.Verdict) Goal {
	for _, finding := range verdict.Findings {
		if finding.Severity == judge.Error && finding.Summary == verdict.Message && finding.Step == verdict.FailedStep {
			return Goal{finding: finding}
		}
	}
	return Goal{finding: judge.Finding{Step: verdict.FailedStep}, words: wordsOf(verdict.Message)}
}

func (g Goal) isStep() bool { return g.finding.Rule == "" }

func (g Goal) String() string {
	switch f := g.finding; {
	case g.isStep():
		return fmt.Sprintf("the failure of %q", f.Step)
	case f.Rule == judge.Crash:
		return "the crash of " + f.Name
	case f.Cluster == recording.ControlPlane:
		return fmt.Sprintf("%s on the control plane's %s", f.Rule, f.Kind)
	default:
		return fmt.Sprintf("%s on a member's %s", f.Rule, f.Kind)
	}
}

// metBy reports whether a run failed in this way.
func (g Goal) metBy(verdict judge.Verdict) bool {
	if !g.isStep() {
		return slices.ContainsFunc(verdict.Findings, g.isFinding)
	}
	// Any assert fails once all that it looks at has been dropped, but then it says something new.
	isNew := func(word string) bool { return !slices.Contains(g.words, word) }
	return failedAStep(verdict) && g.step.MatchString(verdict.FailedStep) && !slices.ContainsFunc(wordsOf(verdict.Message), isNew)
}

func failedAStep(verdict judge.Verdict) bool {
	return (verdict.Status == judge.Failed || verdict.Status == judge.Known) && goalOf(verdict).isStep()
}

func (g Goal) isFinding(f judge.Finding) bool {
	want := g.finding
	return f.Severity == judge.Error && f.Rule == want.Rule && f.Group == want.Group && f.Kind == want.Kind &&
		(f.Cluster == recording.ControlPlane) == (want.Cluster == recording.ControlPlane) &&
		(f.Rule != judge.Crash || f.Name == want.Name)
}

// wordsOf leaves out what differs from run to run: numbers, and names that may be generated.
func wordsOf(message string) []string {
	return slices.DeleteFunc(strings.Fields(message), func(word string) bool { return strings.ContainsAny(word, "0123456789-") })
}

// namePattern matches the names that a step has when it runs.
func namePattern(step *scenarios.Step, number string) *regexp.Regexp {
	name := regexp.QuoteMeta(cmp.Or(step.Name, fmt.Sprintf("step %s (%s)", number, step.Verb())))
	name = strings.NewReplacer(`\$\{NAMESPACE\}`, `.+`, `\$\{ITERATION\}`, `\d+`).Replace(name)
	return regexp.MustCompile("^" + name + "$")
}

// locate returns the step of this name, and its number, such as 2.1.
func locate(steps []scenarios.Step, prefix, name string) (*scenarios.Step, string) {
	for i := range steps {
		step, number := &steps[i], fmt.Sprint(prefix, i+1)
		if namePattern(step, number).MatchString(name) {
			return step, number
		}
		if inner := stepsIn(step); inner != nil {
			if found, number := locate(*inner, number+".", name); found != nil {
				return found, number
			}
		}
	}
	return nil, ""
}
