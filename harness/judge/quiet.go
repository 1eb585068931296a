package judge

import "github.com/fedrig/fedrig/harness/recording"

// checkQuiet applies the rule change. The stretch outlasts its quiet step, but the rule does not.
func (j *Judge) checkQuiet(c *change) {
	s := j.stretch
	if s.Quiet == nil || c.ByStep || !s.Quiet.Contains(c.Ref) || !s.ended.IsZero() && c.Time.After(s.ended) {
		return
	}
	what := "changed while all should have been quiet"
	switch {
	case c.Verb == recording.Create:
		what = "was made while all should have been quiet"
	case c.Verb == recording.Delete:
		what = "was deleted while all should have been quiet"
	case len(c.diff) > 0:
		what += ":"
	}
	j.report(occurrence{rule: Change, object: c.object, fields: c.fields(), events: []*event{c.event}, what: what})
}
