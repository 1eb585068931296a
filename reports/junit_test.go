package reports

import (
	"encoding/xml"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
)

// The reader's own types, so that a slip in the writer's tags shows.
type (
	totals struct {
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
		Skipped  int    `xml:"skipped,attr"`
		Time     string `xml:"time,attr"`
	}
	outcome struct {
		XMLName xml.Name
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
	testSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		totals
		Suites []struct {
			totals
			Cases []struct {
				Name      string    `xml:"name,attr"`
				Classname string    `xml:"classname,attr"`
				Children  []outcome `xml:",any"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
)

func readJUnit(g *WithT, dir string) (parsed testSuites) {
	g.Expect(xml.Unmarshal([]byte(content(g, dir, JUnitFile)), &parsed)).To(Succeed())
	return parsed
}

func TestJUnitAgreesWithTheExitStatus(t *testing.T) {
	for status, elements := range map[judge.Status][2]string{
		judge.Passed:        {"system-out", "system-out"},
		judge.Failed:        {"failure", "failure"},
		judge.Errored:       {"error", "error"},
		judge.Skipped:       {"skipped", "skipped"},
		judge.Known:         {"skipped", "failure"},
		judge.NotReproduced: {"skipped", "failure"},
	} {
		for i, strict := range []bool{false, true} {
			g, e := NewWithT(t), entry("web", status)
			e.Message = "why"
			result := Result{Strict: strict, Scenarios: []Entry{e}}
			got := readJUnit(g, written(t, result))
			g.Expect(got.Suites[0].Cases[0].Children[0].XMLName.Local).To(Equal(elements[i]), "%s, strict %v", status, strict)
			red := got.Failures+got.Errors > 0
			g.Expect(red).To(Equal(result.ExitStatus(strict) != 0), "%s, strict %v", status, strict)
		}
	}
}

func TestJUnitHasASuiteForEachRelease(t *testing.T) {
	g := NewWithT(t)
	result := resultOf(runs("web", "v1", judge.Known, judge.Failed), runs("web", "v2", judge.Errored, judge.Passed))
	known := &result.Scenarios[0]
	known.Seconds, known.Message, known.IssueLinks = 0.00001, "the Service flapped", []string{"https://example.com/1"}
	result.Scenarios[3].Seconds = 2.5

	got := readJUnit(g, written(t, result))

	g.Expect(got.totals).To(Equal(totals{Tests: 4, Failures: 1, Errors: 1, Skipped: 1, Time: "2.500"}))
	g.Expect(got.Suites[0].totals).To(Equal(totals{Tests: 2, Failures: 1, Skipped: 1, Time: "0.000"}))
	g.Expect(got.Suites[0].Cases[0].Children[0].Message).To(Equal("known: the Service flapped https://example.com/1"))
	g.Expect(got.Suites[1].Cases[1]).To(And(HaveField("Name", "web (run 2)"), HaveField("Classname", "fedrig on Karmada v2")))
}
