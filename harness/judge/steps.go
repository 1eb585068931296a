package judge

import (
	"slices"

	"github.com/fedrig/fedrig/harness/recording"
)

// maxStepResults bounds the steps that a verdict lists. All are judged.
const maxStepResults = 10_000

type step struct {
	recording.Step
	parent *step
	// result indexes steps.results, or is -1.
	result int
}

type steps struct {
	open []*step
	// acting is the stretch's latest step that does something. Writes by steps are its own.
	acting  *step
	results []StepResult
	// failed is the first step that failed by itself, and failure says why.
	failed  *step
	failure string
}

func (s *steps) find(id int) *step {
	if i := slices.IndexFunc(s.open, func(open *step) bool { return open.ID == id }); i >= 0 {
		return s.open[i]
	}
	return nil
}

func (s *steps) markFailed(failed *step) {
	for ; failed != nil; failed = failed.parent {
		if failed.result >= 0 {
			s.results[failed.result].Failed = true
		}
	}
}

// names lists the step's name and those of the blocks around it.
func (s *step) names() []string {
	var names []string
	for ; s != nil; s = s.parent {
		names = append(names, s.Name)
	}
	return names
}

func (s *step) name() string {
	if s == nil {
		return ""
	}
	return s.Name
}

// inside reports whether the step, or a block around it, has one of the verbs.
func (s *step) inside(verbs ...string) bool {
	return s != nil && (slices.Contains(verbs, s.Verb) || s.parent.inside(verbs...))
}

func (j *Judge) startStep(start *recording.Step) {
	s := &step{Step: *start, parent: j.steps.find(start.Parent), result: -1}
	if len(j.steps.results) < maxStepResults {
		s.result = len(j.steps.results)
		j.steps.results = append(j.steps.results, StepResult{Name: s.Name, Verb: s.Verb, Depth: len(s.parent.names()), Start: s.Time})
	}
	j.steps.open = append(j.steps.open, s)
	j.enter(s)
}

func (j *Judge) enter(s *step) {
	if s.ID == j.stretch.Step {
		j.stretch.opener = s
	}
	target := recording.Ref{Cluster: recording.ControlPlane, Kind: kindComponent, Name: s.Target}
	switch s.Verb {
	case "assert", "sleep", "settle":
		return
	case "join", "unjoin", "disconnect", "reconnect":
		target.Group, target.Kind = groupCluster, "Cluster"
		j.steer(act{at: j.clock, time: s.Time, step: s.ID, ref: target})
	}
	j.steps.acting = s
	if s.Target != "" {
		link := Link{Time: s.Time, Ref: target, Verb: s.Verb, Writer: "fedrig", Fields: []string{}, Step: s.Name}
		j.stretch.lastAction = newEvent(j.clock, link, nil)
	}
}

func (j *Judge) endStep(end *recording.StepEnd) {
	s := j.steps.find(end.ID)
	if s == nil {
		return
	}
	j.steps.open = slices.DeleteFunc(j.steps.open, func(open *step) bool { return open == s })
	if s == j.stretch.opener {
		j.stretch.ended = end.Time
	}
	if s.result >= 0 {
		j.steps.results[s.result].Seconds = end.Time.Sub(s.Time).Seconds()
	}
	if end.Failure != "" {
		j.steps.markFailed(s)
		if j.steps.failed == nil {
			j.steps.failed, j.steps.failure = s, end.Failure
		}
	}
}
