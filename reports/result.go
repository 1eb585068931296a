// Package reports writes verdicts as result.json, junit.xml, summary.md and report.html.
package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/judge"
)

// Result is the content of result.json.
type Result struct {
	SchemaVersion int `json:"schemaVersion"`
	// Karmada, Kubernetes and Backend hold for each entry that has no Release of its own.
	// In a merged result they list the entries' values, joined by commas.
	Karmada    string `json:"karmada"`
	Kubernetes string `json:"kubernetes"`
	Backend    string `json:"backend"`
	// Strict makes junit.xml count the statuses known and not-reproduced as failures.
	Strict    bool    `json:"strict,omitempty"`
	Scenarios []Entry `json:"scenarios"`
	// Baseline is what changed since an earlier result, if one was given.
	Baseline *Comparison `json:"baseline,omitempty"`
}

// Entry is one run of one scenario.
type Entry struct {
	judge.Verdict
	Release
	// ID tells this run from every other, so that merging counts it once. Write makes one up if it is empty.
	ID          string   `json:"id,omitempty"`
	Description string   `json:"description,omitempty"`
	Links       []string `json:"links,omitempty"`
	// Repeat numbers the runs of a scenario from 1, under --repeat.
	Repeat int `json:"repeat,omitempty"`
	// Folder holds the recording and the logs. It is relative to the result folder.
	Folder string `json:"folder,omitempty"`
	// Command runs the scenario again: the program and its arguments, unquoted.
	Command []string `json:"command,omitempty"`
}

// Release is what a scenario ran against.
type Release struct {
	Karmada    string `json:"karmada,omitempty"`
	Kubernetes string `json:"kubernetes,omitempty"`
	Backend    string `json:"backend,omitempty"`
}

func (r Release) describe() string {
	var parts []string
	if r.Karmada != "" {
		parts = append(parts, "Karmada "+r.Karmada)
	}
	if r.Kubernetes != "" {
		parts = append(parts, "Kubernetes "+r.Kubernetes)
	}
	if r.Backend != "" {
		parts = append(parts, r.Backend+" backend")
	}
	return strings.Join(parts, ", ")
}

// ExitStatus is 2 if a scenario was bad input, else 3 if the harness failed, else 1 if a scenario
// failed, else 0. If strict, known and not-reproduced count as failed.
func (r Result) ExitStatus(strict bool) int {
	status := 0
	for _, e := range r.Scenarios {
		switch {
		case e.Status == judge.Errored && e.BadInput:
			return 2
		case e.Status == judge.Errored:
			status = 3
		case fails(e.Status, strict):
			status = max(status, 1)
		}
	}
	return status
}

func fails(status judge.Status, strict bool) bool {
	return status == judge.Failed || strict && (status == judge.Known || status == judge.NotReproduced)
}

// statuses lists every status, the one that most needs a reader's attention first.
var statuses = []judge.Status{judge.Errored, judge.Failed, judge.NotReproduced, judge.Known, judge.Passed, judge.Skipped}

func (r Result) releaseOf(e Entry) Release {
	if e.Release != (Release{}) {
		return e.Release
	}
	return Release{Karmada: r.Karmada, Kubernetes: r.Kubernetes, Backend: r.Backend}
}

// distinction names the parts of a release in which the result's entries differ, if any.
func (r Result) distinction(release Release) string {
	var differing Release
	for _, e := range r.Scenarios {
		other := r.releaseOf(e)
		if other.Karmada != release.Karmada {
			differing.Karmada = release.Karmada
		}
		if other.Kubernetes != release.Kubernetes {
			differing.Kubernetes = release.Kubernetes
		}
		if other.Backend != release.Backend {
			differing.Backend = release.Backend
		}
	}
	return differing.describe()
}

// title is the entry's name, with the number of its run if it is a repeat.
func (e Entry) title() string {
	if e.Repeat > 0 {
		return fmt.Sprintf("%s (run %d)", e.Name, e.Repeat)
	}
	return e.Name
}

// leadingFindings returns at most limit findings, the one that gave the entry its message first.
// Among several known failures and one new one, that is the new one.
func (e Entry) leadingFindings(limit int) []judge.Finding {
	findings := e.Findings
	if i := slices.IndexFunc(findings, e.isToldBy); i > 0 {
		findings = slices.Concat(findings[i:i+1], findings[:i], findings[i+1:])
	}
	return findings[:min(len(findings), limit)]
}

// ownMessage is the message, unless a finding says the same.
func (e Entry) ownMessage() string {
	if slices.ContainsFunc(e.Findings, e.isToldBy) {
		return ""
	}
	return e.Message
}

func (e Entry) isToldBy(f judge.Finding) bool {
	return f.Severity == judge.Error && f.Summary == e.Message && f.Step == e.FailedStep
}
