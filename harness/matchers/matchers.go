// Package matchers has Gomega matchers for churn.
//
// They take a *harness.Session, which they first let come to rest, or a judge.Verdict.
package matchers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/fedrig/fedrig/harness/judge"
)

// session is what the matchers need of a *harness.Session.
type session interface {
	Settle(context.Context) error
	Verdict() judge.Verdict
}

// HaveNoChurn succeeds if there is no finding of severity error. Its failure message tells each
// finding's story.
func HaveNoChurn() types.GomegaMatcher {
	return &findings{what: "churn", wanted: false, selects: func(f judge.Finding) bool { return f.Severity == judge.Error }}
}

// HaveFinding succeeds if the rule was broken, whether that is an error or a warning. If writers
// are given, one finding must name them all.
func HaveFinding(rule judge.Rule, writers ...string) types.GomegaMatcher {
	what := "finding of the rule " + string(rule)
	if len(writers) > 0 {
		what += " written by " + strings.Join(writers, " and ")
	}
	return &findings{what: what, wanted: true, selects: func(f judge.Finding) bool {
		return f.Rule == rule && !slices.ContainsFunc(writers, func(writer string) bool { return !slices.Contains(f.Writers, writer) })
	}}
}

// findings matches on whether any finding is selected.
type findings struct {
	what    string
	wanted  bool
	selects func(judge.Finding) bool

	all, selected []judge.Finding
}

func (m *findings) Match(actual any) (bool, error) {
	verdict, err := verdictOf(actual)
	if err != nil {
		return false, err
	}
	m.all = verdict.Findings
	m.selected = slices.DeleteFunc(slices.Clone(m.all), func(f judge.Finding) bool { return !m.selects(f) })
	// What was found stands, but a broken or skipped run cannot show that nothing happened.
	if len(m.selected) == 0 && (verdict.Status == judge.Errored || verdict.Status == judge.Skipped) {
		return false, fmt.Errorf("nothing can be said of churn, since the status is %s: %s", verdict.Status, verdict.Message)
	}
	return len(m.selected) > 0 == m.wanted, nil
}

func (m *findings) FailureMessage(any) string { return m.explain() }

func (m *findings) NegatedFailureMessage(any) string { return m.explain() }

func (m *findings) explain() string {
	switch {
	case len(m.selected) > 0:
		return fmt.Sprintf("Expected no %s, but found:\n\n%s", m.what, stories(m.selected))
	case len(m.all) > 0:
		return fmt.Sprintf("Expected some %s, but found only:\n\n%s", m.what, stories(m.all))
	}
	return fmt.Sprintf("Expected some %s, but there are no findings.", m.what)
}

func verdictOf(actual any) (judge.Verdict, error) {
	switch actual := actual.(type) {
	case judge.Verdict:
		return actual, nil
	case session:
		// A crash ends the wait too, and is a finding.
		err := actual.Settle(context.Background())
		verdict := actual.Verdict()
		if verdict.Status == judge.Failed {
			err = nil
		}
		return verdict, err
	}
	return judge.Verdict{}, fmt.Errorf("expected a *harness.Session or a judge.Verdict, not %T", actual)
}

func stories(findings []judge.Finding) string {
	var told []string
	for _, finding := range findings {
		told = append(told, finding.Story())
	}
	return strings.Join(told, "\n\n")
}
