package reports

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

// awkward is markup for each of the formats, and shownAwkward is how it must read on one line.
const (
	awkward      = "</script><marquee a='b'>\"]]>&amp; \\| *b* _i_ ~~s~~ ![i](u) www.example.com @you\x1b[31m\x00\u202e\u0085\r\n```\n# h"
	shownAwkward = "</script><marquee a='b'>\"]]>&amp; \\| *b* _i_ ~~s~~ ![i](u) www.example.com @you" + `\x1b[31m\x00\u202e\u0085\r\n` + "```" + `\n# h`
)

// saying writes a result with the text in every place that a user's text can reach.
func saying(t *testing.T, text string) string {
	g, dir := NewWithT(t), t.TempDir()
	ref := recording.Ref{Cluster: text, Group: text, Kind: text, Namespace: text, Name: text}
	object, err := json.Marshal(map[string]string{text: text})
	g.Expect(err).NotTo(HaveOccurred())
	e := record(t, dir, "folder", []recording.Entry{
		header(),
		{Change: &recording.Change{Ref: ref, Seq: 1, Time: start, Verb: recording.Create, Writer: text, Object: []byte("{}")}},
		{Change: &recording.Change{Ref: ref, Seq: 2, Time: start, Verb: recording.Update, Writer: text, Object: object}},
	})
	list := []string{text}
	e.Verdict = judge.Verdict{
		Name: text, Status: judge.Known, FailedStep: text, Message: text, IssueLinks: []string{text, "javascript:void(0)"}, Notes: list,
		Steps:  []judge.StepResult{{Name: text, Verb: text, Start: start, Seconds: 1}},
		Writes: []judge.WriteCount{{Writer: text, Cluster: text, Kind: text, Changes: 2}},
		Findings: []judge.Finding{{
			Rule: judge.Rule(text), Severity: judge.Error, Step: text, Ref: ref, Fields: list, Writers: list, Summary: text,
			Trail: []judge.Link{{Ref: ref, Time: start, Verb: text, Writer: text, Fields: list, Step: text}, {Seq: 2, Ref: ref, Time: start, Verb: "update"}},
		}},
	}
	e.Description, e.Links, e.Command = text, e.IssueLinks, []string{"fedrig", "run", text}
	shifts := []Shift{{Name: text, Release: Release{Karmada: text}, Was: judge.Status(text), Now: judge.Failed}}
	g.Expect(Write(dir, Result{Karmada: text, Kubernetes: text, Backend: text, Scenarios: []Entry{e, e}, Baseline: &Comparison{shifts, shifts}})).To(Succeed())
	return dir
}

// parseHTML returns a page's elements with the names of their attributes, and its text nodes, joined.
func parseHTML(g *WithT, page string) (elements []string, text string) {
	root, err := html.Parse(strings.NewReader(page))
	g.Expect(err).NotTo(HaveOccurred())
	for node := range root.Descendants() {
		switch node.Type {
		case html.TextNode:
			text += node.Data
		case html.ElementNode:
			elements = append(elements, node.Data)
			for _, attribute := range node.Attr {
				elements = append(elements, "@"+attribute.Key)
			}
		}
	}
	return elements, text
}

func renderMarkdown(g *WithT, source string) string {
	var page bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	g.Expect(renderer.Convert([]byte(source), &page)).To(Succeed())
	return page.String()
}

func TestUsersTextStaysText(t *testing.T) {
	g := NewWithT(t)
	plain, marked := saying(t, "plain"), saying(t, awkward)

	for name, render := range map[string]func(string) string{
		SummaryFile: func(source string) string { return renderMarkdown(g, source) },
		HTMLFile:    func(source string) string { return source },
	} {
		want, _ := parseHTML(g, render(content(g, plain, name)))
		page := render(content(g, marked, name))
		got, text := parseHTML(g, page)
		g.Expect(got).To(Equal(want), "the elements of %s", name)
		g.Expect(text).To(ContainSubstring(shownAwkward), name)
		g.Expect(page).NotTo(ContainSubstring(`href="javascript`), name)
	}

	testCase := readJUnit(g, marked).Suites[0].Cases[0]
	g.Expect(testCase.Name).To(Equal(shownAwkward))
	g.Expect(testCase.Children).To(HaveExactElements(HaveField("XMLName.Local", "skipped"), HaveField("XMLName.Local", "system-out")))

	for _, name := range []string{JUnitFile, SummaryFile, HTMLFile} {
		g.Expect(strings.ContainsAny(content(g, marked, name), "\x1b\x00\u202e\u0085\r\ufffd")).To(BeFalse(), name)
	}
	result, err := Read(marked)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Scenarios[0].Name).To(Equal(awkward))
	g.Expect(result.Rates()[0].String()).To(HavePrefix(shownAwkward))
	g.Expect(result.Baseline.NewlyFailing[0].String()).To(HavePrefix(shownAwkward))
}

func TestShellCommandSurvivesAShell(t *testing.T) {
	g := NewWithT(t)
	g.Expect(shellCommand([]string{"fedrig", "run", "--karmada=v1.9.0", "my web.yaml"})).To(Equal("fedrig run --karmada=v1.9.0 'my web.yaml'"))

	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	words := []string{"", "a b", "it's", `"$HOME"`, "`true`", "*", "~", "#", "a;b", "!x", "{a,b}", `back\n`, "é", "\xff", "a\nb", "\x1b1'\\\u202e"}
	command := shellCommand(slices.Concat([]string{"printf", `%s\0`}, words))
	g.Expect(oneLine(command)).To(Equal(command))
	g.Expect(exec.Command(bash, "-c", command).Output()).To(BeEquivalentTo(strings.Join(words, "\x00") + "\x00"))
}

func TestSummaryFitsAJobSummary(t *testing.T) {
	g := NewWithT(t)
	var result Result
	for i := range 300 {
		e := entry(strings.Repeat("n", i+1), judge.Failed)
		e.Message = strings.Repeat("a long log\n", 1000)
		result.Scenarios = append(result.Scenarios, e)
	}
	var summary strings.Builder
	g.Expect(writeSummary(&summary, result)).To(Succeed())
	g.Expect(summary.Len()).To(BeNumerically("<", 1<<20))
	g.Expect(strings.Count(summary.String(), "| failed |")).To(Equal(300))
	g.Expect(summary.String()).To(HaveSuffix("left out for length. report.html has the timelines and the field diffs.\n"))
}
