package reports

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/judge"
)

// junitFindings bounds a test case, since CI systems refuse or cut very large ones.
const junitFindings = 20

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Skipped  int          `xml:"skipped,attr"`
	Time     junitSeconds `xml:"time,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitTotals
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`

	release Release
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	Classname string        `xml:"classname,attr"`
	Time      junitSeconds  `xml:"time,attr"`
	Failure   *junitOutcome `xml:"failure"`
	Error     *junitOutcome `xml:"error"`
	Skipped   *junitOutcome `xml:"skipped"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// junitSeconds is written without an exponent, which JUnit's schemas do not allow.
type junitSeconds float64

func (s junitSeconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

func (t *junitTotals) add(c junitCase) {
	t.Tests++
	t.Time += c.Time
	switch {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	case c.Skipped != nil:
		t.Skipped++
	}
}

// writeJUnit writes a test suite for each release, and a test case for each entry.
func writeJUnit(w io.Writer, result Result) error {
	all := junitSuites{Name: "fedrig"}
	for _, e := range result.Scenarios {
		i := slices.IndexFunc(all.Suites, func(s junitSuite) bool { return s.release == e.Release })
		if i < 0 {
			i = len(all.Suites)
			all.Suites = append(all.Suites, newJUnitSuite(e.Release))
		}
		suite := &all.Suites[i]
		testCase := newJUnitCase(e, result.Strict)
		testCase.Classname = oneLine(qualified("fedrig", result.distinction(e.Release)))
		suite.Cases = append(suite.Cases, testCase)
		suite.add(testCase)
		all.add(testCase)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func newJUnitSuite(release Release) junitSuite {
	return junitSuite{
		Name:    oneLine(qualified("fedrig", release.describe())),
		release: release,
		Properties: []junitProperty{
			{"karmada", oneLine(release.Karmada)},
			{"kubernetes", oneLine(release.Kubernetes)},
			{"backend", oneLine(release.Backend)},
		},
	}
}

func newJUnitCase(e Entry, strict bool) junitCase {
	testCase := junitCase{Name: oneLine(e.title()), Time: junitSeconds(e.Seconds)}
	message := cmp.Or(headline(e.Message), string(e.Status))
	if e.Status == judge.Known || e.Status == judge.NotReproduced {
		message = string(e.Status) + ": " + message
		for _, link := range e.IssueLinks {
			if !strings.Contains(message, link) {
				message += " " + oneLine(link)
			}
		}
	}
	details := junitDetails(e)
	switch {
	case e.Status == judge.Errored:
		testCase.Error = &junitOutcome{Message: message, Type: string(e.Status), Text: details}
	case fails(e.Status, strict):
		testCase.Failure = &junitOutcome{Message: message, Type: string(e.Status), Text: details}
	case e.Status == judge.Passed:
		testCase.Output = details
	default:
		testCase.Skipped, testCase.Output = &junitOutcome{Message: message}, details
	}
	return testCase
}

func junitDetails(e Entry) string {
	var parts []string
	if e.FailedStep != "" {
		parts = append(parts, "Failed at: "+e.FailedStep)
	}
	if message := e.ownMessage(); message != "" {
		parts = append(parts, message)
	}
	for _, finding := range e.leadingFindings(junitFindings) {
		parts = append(parts, finding.Story())
	}
	if rest := len(e.Findings) - junitFindings; rest > 0 {
		parts = append(parts, fmt.Sprintf("%s has %s.", ResultFile, plural(rest, "more finding")))
	}
	parts = append(parts, e.Notes...)
	if len(e.Command) > 0 {
		parts = append(parts, "Run it again: "+shellCommand(e.Command))
	}
	return visible(strings.Join(parts, "\n\n"))
}
