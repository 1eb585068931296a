// Package recording holds what happened in a federation: each change with its writer, the steps
// around the changes, the keyed diff between two states of an object, and the versioned file.
package recording

import (
	"encoding/json"
	"time"
)

// ControlPlane is the name of Karmada's own cluster.
const ControlPlane = "karmada"

// Entry is one line of a recording. Exactly one field is set, and the first entry is the Header.
type Entry struct {
	Header  *Header  `json:"header,omitempty"`
	Change  *Change  `json:"change,omitempty"`
	Attempt *Attempt `json:"attempt,omitempty"`
	Step    *Step    `json:"step,omitempty"`
	StepEnd *StepEnd `json:"stepEnd,omitempty"`
	Stretch *Stretch `json:"stretch,omitempty"`
	Unrest  *Unrest  `json:"unrest,omitempty"`
	Crash   *Crash   `json:"crash,omitempty"`
	Gap     *Gap     `json:"gap,omitempty"`
	End     *End     `json:"end,omitempty"`
}

// Header holds all that is needed to judge the recording again without its scenario.
type Header struct {
	FormatVersion int       `json:"formatVersion"`
	Name          string    `json:"name"`
	Time          time.Time `json:"time"`
	Karmada       string    `json:"karmada,omitempty"`
	Kubernetes    string    `json:"kubernetes,omitempty"`
	Backend       string    `json:"backend,omitempty"`
	Namespace     string    `json:"namespace,omitempty"`
	BootSeconds   float64   `json:"bootSeconds,omitempty"`
	// Flags are, by component, the flags that make it behave otherwise than its release's defaults.
	Flags map[string][]string `json:"flags,omitempty"`
	// Notes say what this recording cannot show, such as writers without an audit log.
	Notes []string `json:"notes,omitempty"`
	// WindowSeconds, if set, is how soon a thing must come back to count as churn. It serves where
	// no steps mark out the stretches, and one may last for days.
	WindowSeconds float64 `json:"windowSeconds,omitempty"`
	// Kinds are those on which a finding is an error; empty means DefaultKinds.
	Kinds []string `json:"kinds,omitempty"`
	Allow []Allow  `json:"allow,omitempty"`
	// KnownIssues holds only those that apply to the recorded releases.
	KnownIssues []KnownIssue `json:"knownIssues,omitempty"`
}

// Allow excuses the findings that match all of its fields.
type Allow struct {
	Rule   string `json:"rule,omitempty"`
	Kind   string `json:"kind,omitempty"`
	Name   string `json:"name,omitempty"`
	Field  string `json:"field,omitempty"`
	Reason string `json:"reason"`
}

// KnownIssue expects a failure by one of Rules (any, if empty), at or inside Step if one is named.
type KnownIssue struct {
	Step  string   `json:"step,omitempty"`
	Rules []string `json:"rules,omitempty"`
	Link  string   `json:"link,omitempty"`
}

// Ref names an object in a cluster.
type Ref struct {
	Cluster   string `json:"cluster"`
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Verb says what a Change did.
type Verb string

// The verbs. Existing is no change: it gives an object's state from before the recording began.
const (
	Existing Verb = "existing"
	Create   Verb = "create"
	Update   Verb = "update"
	Delete   Verb = "delete"
)

// Change is one new state of an object. Changes stand in the order in which they happened.
type Change struct {
	Ref
	// Seq numbers the changes of a recording from 1.
	Seq             int64     `json:"seq"`
	Time            time.Time `json:"time"`
	Verb            Verb      `json:"verb"`
	UID             string    `json:"uid,omitempty"`
	ResourceVersion string    `json:"resourceVersion,omitempty"`
	// Writer is a program, and for Kubernetes' controllers also which one:
	// "karmada-scheduler", "kube-controller-manager/endpoint-controller".
	Writer string `json:"writer,omitempty"`
	// ByStep is set when a step, or a person standing for one, made this very write.
	ByStep bool `json:"byStep,omitempty"`
	// Object is the state afterwards (for Delete, the last one), without managedFields and with
	// Secret values hashed. It is empty where only metadata was logged.
	Object json.RawMessage `json:"object,omitempty"`
}

// Attempt is a write that changed nothing: it was refused (Code is 400 or more) or was a no-op.
type Attempt struct {
	Ref
	Time time.Time `json:"time"`
	// Verb is the request's: create, update, patch or delete.
	Verb        string `json:"verb"`
	Subresource string `json:"subresource,omitempty"`
	Writer      string `json:"writer"`
	ByStep      bool   `json:"byStep,omitempty"`
	Code        int    `json:"code"`
	Message     string `json:"message,omitempty"`
}

// Step marks the start of a step. The steps of a block stand between its Step and its StepEnd.
type Step struct {
	// ID numbers the steps from 1 as they start; each round of a repeat gets new ones.
	ID int `json:"id"`
	// Parent is the ID of the enclosing block, or 0.
	Parent int `json:"parent,omitempty"`
	// Name is the step's own, or else its place and verb: "step 2.1 (apply)".
	Name string `json:"name"`
	Verb string `json:"verb"`
	// Target is the member or component that the verb acts on, for join, stop and their like.
	Target string    `json:"target,omitempty"`
	Time   time.Time `json:"time"`
}

// StepEnd marks the end of a step, after the federation has settled.
type StepEnd struct {
	ID   int       `json:"id"`
	Time time.Time `json:"time"`
	// Failure says why the step itself failed, which counts as the rule assert. It is empty for a
	// block whose inner step failed, and for a quiet that only saw changes: those are findings.
	Failure string `json:"failure,omitempty"`
}

// Stretch starts a run of changes that is judged alone. It lasts until the next Stretch or the End,
// so changes that come late, during the asserts after a step, still belong to that step.
type Stretch struct {
	// Step is the ID of the step that opens the stretch, or 0 where there is none.
	Step  int       `json:"step,omitempty"`
	Time  time.Time `json:"time"`
	Quiet *Quiet    `json:"quiet,omitempty"`
}

// Quiet is the scope in which any change that no step made itself is an error.
type Quiet struct {
	Scope
	Allow []Allow `json:"allow,omitempty"`
}

// Unrest says that the wait for rest, begun at Since, was given up.
type Unrest struct {
	Since time.Time `json:"since"`
	Time  time.Time `json:"time"`
	// Inferred is set when nothing waited: the changes merely went on without a pause. In a busy
	// cluster that is no fault in itself.
	Inferred bool `json:"inferred,omitempty"`
}

// Crash says that a Karmada component exited by itself.
type Crash struct {
	Time      time.Time `json:"time"`
	Cluster   string    `json:"cluster"`
	Component string    `json:"component"`
	// Message holds the exit status and the tail of the log.
	Message string `json:"message"`
}

// Gap says that changes may have been lost. A recording with a gap never passes.
type Gap struct {
	Time    time.Time `json:"time"`
	Cluster string    `json:"cluster"`
	Kind    string    `json:"kind,omitempty"`
	Message string    `json:"message"`
}

// End closes a recording. One without it was cut short.
type End struct {
	Time time.Time `json:"time"`
	// Error says why the run could not go on: the harness failed, or it was interrupted.
	Error string `json:"error,omitempty"`
	// BadInput is set when Error is the scenario's own fault, such as an unknown kind or field.
	BadInput bool `json:"badInput,omitempty"`
}
