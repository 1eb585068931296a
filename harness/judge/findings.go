package judge

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/recording"
)

// maxListed bounds the fields and the writers of a finding.
const maxListed = 32

// byWeight orders the rules so that the most telling finding comes first.
var byWeight = []Rule{Crash, Recreate, Outage, Fight, Loop, Rejected, Flap, Reorder, Reschedule, Change}

// occurrence is one breach of a rule.
type occurrence struct {
	rule   Rule
	object *object
	fields []string
	// events are the changes that make it up, oldest first.
	events []*event
	// what completes a sentence that starts with the object. The fields follow it.
	what string
	// count is 1 unless set.
	count int
}

func (o *occurrence) add(field string, events ...*event) {
	o.fields = append(o.fields, field)
	if o.events == nil {
		o.events = events
	}
}

// ledger merges occurrences into findings.
type ledger struct {
	entries []ledgerEntry
	index   map[findingKey]int
}

type findingKey struct {
	rule     Rule
	identity recording.Ref
	step     string
}

type ledgerEntry struct {
	Finding
	// within names the steps and blocks that it happened in.
	within []string
	opener *step
}

func (j *Judge) report(o occurrence) { j.reportTo(&j.ledger, o) }

func (j *Judge) reportTo(l *ledger, o occurrence) {
	if !j.applyAllows(&o) {
		return
	}
	opener := j.stretch.opener
	if opener == nil && !j.unscripted() {
		opener = j.steps.acting
	}
	key := findingKey{o.rule, o.object.identity(), opener.name()}
	at, known := l.index[key]
	if !known {
		if l.index == nil {
			l.index = map[findingKey]int{}
		}
		at = len(l.entries)
		l.index[key] = at
		l.entries = append(l.entries, ledgerEntry{opener: opener, Finding: Finding{
			Rule: o.rule, Severity: j.severity(o), Step: key.step, Ref: o.object.Ref, Summary: summary(o), Trail: trail(o.events),
		}})
	}
	entry := &l.entries[at]
	entry.Count += max(o.count, 1)
	entry.Fields = union(entry.Fields, o.fields)
	entry.within = union(union(entry.within, opener.names()), j.steps.acting.names())
	for _, e := range o.events {
		entry.Writers = union(entry.Writers, []string{e.link.Writer})
	}
}

// union never alters the list in place, so that copies of a ledger may share it.
func union(list, more []string) []string {
	for _, item := range more {
		if item != "" && len(list) < maxListed && !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}

func (j *Judge) severity(o occurrence) Severity {
	if o.rule == Crash || o.rule == Change || j.failing.Contains(o.object.Ref) {
		return Error
	}
	return Warning
}

// applyAllows drops the fields that are excused, and reports whether anything is left to report.
func (j *Judge) applyAllows(o *occurrence) bool {
	if o.rule == Crash {
		return true
	}
	allows, clusters := j.header.Allow, []string(nil)
	if quiet := j.stretch.Quiet; quiet != nil {
		allows, clusters = slices.Concat(allows, quiet.Allow), quiet.Clusters
	}
	for _, allow := range allows {
		if !allowMatches(allow, o, clusters) {
			continue
		}
		if allow.Field == "" {
			return false
		}
		if len(o.fields) > 0 {
			parent := strings.TrimSuffix(allow.Field, "/")
			// A label's prefix, up to its slash, is a prefix too.
			o.fields = slices.DeleteFunc(o.fields, func(field string) bool { return under(field, parent) || strings.HasPrefix(field, parent+"~1") })
			if len(o.fields) == 0 {
				return false
			}
		}
	}
	return true
}

func allowMatches(allow recording.Allow, o *occurrence, quietClusters []string) bool {
	kinds := []string{allow.Kind}
	ofKind := allow.Kind == "" || recording.Scope{Kinds: kinds}.Contains(o.object.Ref) ||
		recording.Scope{Clusters: quietClusters, Kinds: kinds}.Contains(o.object.Ref)
	// Nobody can know a slice's name beforehand, so it also answers to its Service's.
	named := allow.Name == "" || allow.Name == o.object.Name || isSlice(o.object.Ref) && allow.Name == o.object.slice.service
	return ofKind && named && (allow.Rule == "" || Rule(allow.Rule) == o.rule)
}

// entries returns all findings so far, errors first, and leaves the open stretch as it is.
func (j *Judge) entries() []ledgerEntry {
	l := ledger{entries: slices.Clone(j.ledger.entries), index: maps.Clone(j.ledger.index)}
	j.reportRefusals(&l)
	slices.SortStableFunc(l.entries, func(a, b ledgerEntry) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(slices.Index(byWeight, a.Rule), slices.Index(byWeight, b.Rule)))
	})
	return l.entries
}

// Findings returns all findings so far, errors before warnings. It judges the open stretch as it
// stands, so a run of refusals may still go away by ending in success.
func (j *Judge) Findings() []Finding { return findingsOf(j.entries()) }

func findingsOf(entries []ledgerEntry) []Finding {
	findings := make([]Finding, len(entries))
	for i, entry := range entries {
		f := entry.Finding
		f.Fields, f.Writers, f.Trail = append([]string{}, f.Fields...), append([]string{}, f.Writers...), append([]Link{}, f.Trail...)
		slices.Sort(f.Fields)
		findings[i] = f
	}
	return findings
}
