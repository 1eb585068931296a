package judge_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

func TestStatus(t *testing.T) {
	type issues = []recording.KnownIssue
	recreate := func(s *script) {
		s.block("repeat", nil, func() { s.step("replace", func() { s.remake(karmada, service) }) })
	}
	failAssert := func(s *script) {
		s.joined("assert", nil)
		s.entries[len(s.entries)-1].StepEnd.Failure = "no match"
	}
	both := func(s *script) { recreate(s); failAssert(s) }
	crash := func(s *script) {
		s.header().Allow = []recording.Allow{{Reason: "anything goes"}}
		s.add(recording.Entry{Crash: &recording.Crash{Cluster: "karmada", Component: scheduler, Message: "exit status 2"}})
	}
	for _, c := range []struct {
		name    string
		issues  issues
		play    func(*script)
		want    judge.Status
		message string
	}{
		{"nothing", nil, func(*script) {}, judge.Passed, ""},
		{"a warning", nil, func(s *script) { s.remake(karmada, carrier) }, judge.Passed, ""},
		{"other kinds", nil, func(s *script) { s.header().Kinds = []string{"karmada/Work"}; s.remake(karmada, carrier) }, judge.Failed, "Work"},
		{"which replace the usual", nil, func(s *script) { s.header().Kinds = []string{"Pod"}; recreate(s) }, judge.Passed, ""},
		{"an error", nil, recreate, judge.Failed, "Service shop/web in member1 was deleted and made again"},
		{"a failed step", nil, both, judge.Failed, "no match"},
		{"known", issues{{Rules: []string{"recreate"}}}, recreate, judge.Known, "made again"},
		{"known inside a block", issues{{Step: "repeat"}}, recreate, judge.Known, "made again"},
		{"known at another step", issues{{Step: "assert"}}, recreate, judge.Failed, "made again"},
		{"known in part", issues{{Rules: []string{"assert"}}}, both, judge.Failed, "made again"},
		{"known by two issues", issues{{Rules: []string{"assert"}}, {Rules: []string{"recreate"}}}, both, judge.Known, "no match"},
		{"not reproduced", issues{{}}, func(*script) {}, judge.NotReproduced, "did not happen"},
		{"a crash", issues{{}}, crash, judge.Failed, "exit status 2"},
		{"a known crash", issues{{Rules: []string{"crash"}}}, crash, judge.Known, "exit status 2"},
		{"a gap", nil, func(s *script) { s.add(recording.Entry{Gap: &recording.Gap{Cluster: "member1"}}) }, judge.Errored, "lost in member1"},
		{"unrest with no loop", nil, func(s *script) { s.add(recording.Entry{Unrest: &recording.Unrest{}}) }, judge.Errored, "did not come to rest"},
		{"the harness failed", issues{{}}, func(s *script) {
			recreate(s)
			s.add(recording.Entry{End: &recording.End{Error: "etcd died"}})
		}, judge.Errored, "etcd died"},
		{"teardown", nil, func(s *script) { s.add(recording.Entry{End: &recording.End{}}); recreate(s) }, judge.Passed, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newFederation()
			s.header().KnownIssues = c.issues
			c.play(s)
			if v := s.verdict(); v.Status != c.want || !strings.Contains(v.Message, c.message) {
				t.Errorf("got %s, %q; want %s, %q", v.Status, v.Message, c.want, c.message)
			}
		})
	}
}

func TestCutRecordingIsJudgedWithANote(t *testing.T) {
	s := newFederation()
	s.step("replace", func() { s.remake(karmada, service) })
	v := judged(s.entries).Verdict()
	if v.Status != judge.Failed || v.FailedStep != "replace" || !v.Steps[0].Failed || len(v.Notes) != 1 {
		t.Errorf("verdict = %+v", v)
	}
}

func TestListsAreNeverNull(t *testing.T) {
	s := newFederation()
	empty := s.verdict()
	s.remake("", service)
	s.entries[len(s.entries)-1].Change.Verb = recording.Create
	for _, v := range []judge.Verdict{empty, s.verdict()} {
		if text, err := json.Marshal(v); err != nil || strings.Contains(string(text), "null") {
			t.Errorf("%v: %s", err, text)
		}
	}
}

func TestAskingForFindingsAltersNothing(t *testing.T) {
	s := newFederation()
	s.step("replace", func() {
		s.refuse(karmada, endpoints, 500, 7)
		s.withdraw()()
		s.refuse(karmada, service, 500, 7)
	})
	asked := judge.New()
	for _, entry := range s.entries {
		asked.Add(entry)
		asked.Findings()
	}
	if got, want := asked.Verdict(), judged(s.entries).Verdict(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}
