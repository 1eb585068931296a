package reports

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fedrig/fedrig/harness/judge"
)

// pageFindings is the most that the page lists for one run.
const pageFindings = 200

//go:embed page
var pageFiles embed.FS

// scriptFiles are joined into the page's one script.
var scriptFiles = []string{"words.js", "painter.js", "timeline.js", "explorer.js", "main.js"}

type page struct {
	Tally, Setting string
	Baseline       *Comparison
	Rows           []pageRow
	Runs           []*pageRun
	// Single is set if there is one run, which then stands in for the summary.
	Single bool

	Policy string
	Style  template.CSS
	Script template.JS
}

type pageRow struct {
	overviewRow
	// Anchor is that of the first run with the row's status.
	Anchor  string
	Repeats []*pageRun
}

type pageRun struct {
	Entry
	Anchor, Title, Distinction string
	Number                     int
	// Reason is the message, where no finding says the same.
	Reason   string
	Shown    []judge.Finding
	Omitted  int
	Timeline string
}

func writeHTML(w io.Writer, dir string, result Result) error {
	p := newPage(result)
	if err := p.addAssets(); err != nil {
		return err
	}
	if err := p.addTimelines(dir); err != nil {
		return err
	}
	layout, err := template.New("report.html.tmpl").Funcs(template.FuncMap{
		"line": oneLine, "text": visible, "shell": shellCommand, "isWebLink": isWebLink, "plural": plural, "seconds": seconds,
	}).ParseFS(pageFiles, "page/report.html.tmpl")
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

func newPage(result Result) *page {
	p := &page{Tally: result.tally(), Setting: result.setting(), Baseline: result.Baseline, Single: len(result.Scenarios) == 1}
	for _, overview := range result.overview() {
		row := pageRow{overviewRow: overview}
		for i, e := range row.Entries {
			shown := e.leadingFindings(pageFindings)
			run := &pageRun{
				Entry: e, Anchor: fmt.Sprintf("run-%d", len(p.Runs)+1), Title: e.title(), Distinction: row.distinction,
				Number: max(e.Repeat, i+1), Reason: e.ownMessage(), Shown: shown, Omitted: len(e.Findings) - len(shown),
			}
			if row.Anchor == "" && e.Status == row.Status {
				row.Anchor = run.Anchor
			}
			row.Repeats, p.Runs = append(row.Repeats, run), append(p.Runs, run)
		}
		p.Rows = append(p.Rows, row)
	}
	return p
}

// addAssets inlines the style and the script, under a policy that lets nothing else load or run.
func (p *page) addAssets() error {
	style, err := joinFiles("report.css")
	if err != nil {
		return err
	}
	script, err := joinFiles(scriptFiles...)
	if err != nil {
		return err
	}
	script = "\"use strict\";\n" + script
	p.Style, p.Script = template.CSS(style), template.JS(script)
	p.Policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'",
		policyHash(style), policyHash(script))
	return nil
}

func joinFiles(names ...string) (string, error) {
	var joined strings.Builder
	for _, name := range names {
		data, err := pageFiles.ReadFile("page/" + name)
		if err != nil {
			return "", err
		}
		joined.Write(data)
	}
	// A browser hashes the text with its line ends made uniform, whatever git checked out.
	return strings.ReplaceAll(joined.String(), "\r\n", "\n"), nil
}

func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (p *page) addTimelines(dir string) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, run := range p.Runs {
		group.Go(func() (err error) {
			if t := buildTimeline(dir, run.Entry, run.Shown); len(t.Lanes)+len(t.Steps) > 0 || run.ObjectsJudged > 0 {
				run.Timeline, err = t.pack()
			}
			return err
		})
	}
	return group.Wait()
}
