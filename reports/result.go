// Package reports writes verdicts as result.json, junit.xml, summary.md and report.html.
package reports

import "github.com/fedrig/fedrig/harness/judge"

// Result is the content of result.json.
type Result struct {
	SchemaVersion int     `json:"schemaVersion"`
	Karmada       string  `json:"karmada"`
	Kubernetes    string  `json:"kubernetes"`
	Backend       string  `json:"backend"`
	Scenarios     []Entry `json:"scenarios"`
}

// Entry is one run of one scenario.
type Entry struct {
	judge.Verdict
	Description string   `json:"description,omitempty"`
	Links       []string `json:"links,omitempty"`
	// Repeat numbers the runs of a scenario from 1, under --repeat.
	Repeat int `json:"repeat,omitempty"`
	// Folder holds the recording and the logs. It is relative to the result folder.
	Folder string `json:"folder,omitempty"`
	// Command runs the scenario again: the program and its arguments, unquoted.
	Command []string `json:"command,omitempty"`
}
