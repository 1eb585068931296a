// Package judge turns a recording into findings and a status. It has no clock and does no I/O,
// so a recording gets the same verdict while it is made and at any later time.
package judge

import (
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

// Status is the outcome of a scenario.
type Status string

// The statuses.
const (
	Passed        Status = "passed"
	Failed        Status = "failed"
	Known         Status = "known"
	NotReproduced Status = "not-reproduced"
	Skipped       Status = "skipped"
	Errored       Status = "error"
)

// Severity says whether a finding fails the scenario.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Rule names a kind of churn.
type Rule string

// The rules. Assert stands for a step that failed; no finding has it.
const (
	Recreate   Rule = "recreate"
	Flap       Rule = "flap"
	Reorder    Rule = "reorder"
	Fight      Rule = "fight"
	Loop       Rule = "loop"
	Outage     Rule = "outage"
	Reschedule Rule = "reschedule"
	Rejected   Rule = "rejected"
	Change     Rule = "change"
	Crash      Rule = "crash"
	Assert     Rule = "assert"
)

// Verdict is the judgement of one recording.
type Verdict struct {
	Name        string  `json:"name"`
	Status      Status  `json:"status"`
	Seconds     float64 `json:"seconds"`
	BootSeconds float64 `json:"bootSeconds"`
	FailedStep  string  `json:"failedStep"`
	Message     string  `json:"message"`
	// ObjectsJudged counts the objects that were changed, or were of a kind that can fail the scenario.
	ObjectsJudged int `json:"objectsJudged"`
	// Findings lists errors before warnings.
	Findings []Finding `json:"findings"`

	// BadInput is set when the status is error through the scenario's own fault.
	BadInput bool `json:"badInput,omitempty"`
	// IssueLinks are those of the known issues behind the status known or not-reproduced.
	IssueLinks []string     `json:"issueLinks,omitempty"`
	Notes      []string     `json:"notes,omitempty"`
	Steps      []StepResult `json:"steps,omitempty"`
	Writes     []WriteCount `json:"writes,omitempty"`
}

// Finding is one rule broken on one object.
type Finding struct {
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"`
	Step     string   `json:"step"`
	recording.Ref
	Fields  []string `json:"fields"`
	Writers []string `json:"writers"`
	// Count is how often it happened.
	Count int `json:"count"`
	// Summary says in a plain sentence what happened.
	Summary string `json:"summary"`
	// Trail is the chain of changes that led to the first time, oldest first.
	Trail []Link `json:"trail"`
}

// Link is one change in a trail.
type Link struct {
	// Seq is that of the recording's change, or 0 for a step that wrote nothing, such as a restart.
	Seq  int64     `json:"seq,omitempty"`
	Time time.Time `json:"time"`
	recording.Ref
	Verb   string   `json:"verb"`
	Writer string   `json:"writer"`
	Fields []string `json:"fields"`
	// Added and Removed are those of Fields that were absent before, and after.
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
	// Step names the step that made this change itself.
	Step string `json:"step,omitempty"`
}

// StepResult is a step as it ran.
type StepResult struct {
	Name string `json:"name"`
	Verb string `json:"verb"`
	// Depth is 0 at the top, and one more inside each block.
	Depth   int       `json:"depth,omitempty"`
	Start   time.Time `json:"start"`
	Seconds float64   `json:"seconds"`
	Failed  bool      `json:"failed,omitempty"`
}

// WriteCount totals one writer's writes to one kind in one cluster.
type WriteCount struct {
	Writer  string `json:"writer"`
	Cluster string `json:"cluster"`
	Kind    string `json:"kind"`
	Changes int    `json:"changes"`
	NoOps   int    `json:"noOps"`
	Refused int    `json:"refused"`
}
