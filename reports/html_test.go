package reports

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
)

// The subtests share one browser, which is slow to start.
func TestInBrowser(t *testing.T) {
	browser := launch(t)
	for name, test := range map[string]func(*testing.T, context.Context){
		"a finding shows its trail and diff": testRecreate,
		"filters":                            testFilters,
		"keyboard":                           testKeyboard,
		"light and dark":                     testThemes,
		"users' text stays text":             testAwkwardText,
		"the policy blocks other code":       testPolicy,
		"50,000 changes":                     testManyChanges,
		"runs without a recording":           testNoRecording,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func openRecreate(t *testing.T, browser context.Context) (*tab, Entry) {
	dir := t.TempDir()
	e := recreate(t, dir)
	NewWithT(t).Expect(Write(dir, Result{Scenarios: []Entry{e}})).To(Succeed())
	p := open(t, browser, dir)
	p.waitFor(".trail button")
	return p, e
}

func testRecreate(t *testing.T, browser context.Context) {
	dir := t.TempDir()
	e := recreate(t, dir)
	NewWithT(t).Expect(Write(dir, Result{Scenarios: []Entry{entry("other", judge.Passed), e}})).To(Succeed())
	index := slices.IndexFunc(e.Findings, func(f judge.Finding) bool { return f.Rule == judge.Recreate && f.Kind == "Service" })
	p := open(t, browser, dir)
	p.Expect(index).To(BeNumerically(">=", 0))
	p.Expect(p.texts(".scenarios tbody th")).To(Equal([]string{"mcs-service-replaced", "other"}))
	p.Expect(eval[int](p, "explorers.size")).To(BeZero(), "nothing is decoded before it is opened")

	p.click(".scenarios a")
	p.waitFor(".trail button")
	p.click(".findings li:last-child button")
	elsewhere := p.texts(".trail li")
	p.click(fmt.Sprintf(".findings li:nth-child(%d) button", index+1))

	finding, trail := e.Findings[index], p.texts(".trail li")
	p.Expect(p.texts(".finding[aria-pressed=true] .summary")).To(Equal([]string{finding.Summary}))
	p.Expect(trail).To(And(HaveLen(len(finding.Trail)), Not(Equal(elsewhere))))
	p.Expect(trail[0]).To(MatchRegexp(`^1 The step .* changed Service web in karmada`))
	p.Expect(strings.Join(trail, "\n")).To(MatchRegexp(
		`(?s)ResourceBinding.*Work.*karmada-controller-manager deleted Service web in member2.*karmada-controller-manager recreated Service web in member2`))
	p.Expect(p.text(".detail")).To(MatchRegexp(`recreated Service web in member2 .* spec.clusterIP "[\d.]+" "[\d.]+"`))

	pins := slices.DeleteFunc(p.targets(), func(m target) bool { return m.Number == 0 })
	p.Expect(pins).To(And(HaveLen(len(trail)), HaveEach(HaveField("Painted", true))))
	p.do(chromedp.MouseClickXY(pins[0].X, pins[0].Y))
	p.Expect(p.texts(".trail [aria-current=true]")).To(Equal(trail[:1]))
	p.Expect(p.texts(".detail li:has(.before):not(:has(.after)) code")).To(ContainElement(HavePrefix("label multiclusterservice.karmada.io/")))

	p.click(".back")
	p.Expect(p.texts(".scenarios tbody th")).To(HaveLen(2))
	p.Expect(p.texts(".run")).To(BeEmpty())
}

func testFilters(t *testing.T, browser context.Context) {
	p, e := openRecreate(t, browser)
	p.click("[name=only]")
	p.click("[name=whole]")
	p.Expect(p.text(".shown")).To(MatchRegexp(`^\d+ writes$`))

	const writer = "karmada-controller-manager"
	for _, filter := range [][3]string{{"cluster", "Cluster", "member2"}, {"writer", "Writer", writer}, {"kind", "Kind", "Service"}} {
		p.Expect(p.targets()).NotTo(HaveEach(HaveField(filter[1], filter[2])))
		p.pick(filter[0], filter[2])
		p.Expect(p.targets()).To(HaveEach(HaveField(filter[1], filter[2])))
	}
	count := e.Writes[slices.IndexFunc(e.Writes, func(w judge.WriteCount) bool {
		return w.Cluster == "member2" && w.Kind == "Service" && w.Writer == writer
	})]
	p.Expect(p.texts(".writes tbody tr")).To(Equal([]string{fmt.Sprintf("%s %d %d %d", writer, count.Changes, count.NoOps, count.Refused)}))
	p.Expect(p.texts(".steps li")).To(HaveLen(len(e.Steps)))
}

func testKeyboard(t *testing.T, browser context.Context) {
	p, e := openRecreate(t, browser)
	tabTo := func(selector string) {
		for presses := 0; !eval[bool](p, "document.activeElement.matches(%q)", selector); presses++ {
			p.Expect(presses).To(BeNumerically("<", 50), "Tab never reaches %s", selector)
			p.press(kb.Tab)
		}
	}
	tabTo(".findings li:nth-child(2) button")
	p.press(kb.Enter)
	p.Expect(p.text(".finding[aria-pressed=true] .summary")).To(Equal(e.Findings[1].Summary))

	tabTo(".lanes")
	p.press(kb.PageUp + kb.PageUp + kb.Home)
	first := p.text(".detail")
	p.Expect(first).To(MatchRegexp("^The step .* created Service web in karmada"))
	p.press(kb.ArrowRight)
	p.Expect(p.text(".detail")).To(ContainSubstring("changed Service web in karmada"))
	p.press(kb.ArrowLeft)
	p.Expect(p.text(".detail")).To(Equal(first))
	p.press(kb.ArrowDown)
	p.Expect(p.text(".detail h3")).To(ContainSubstring("ResourceBinding"))

	tabTo(".trail li:first-child button")
	p.press(kb.Enter)
	p.Expect(p.text(".detail h3")).To(MatchRegexp("^The step .* changed Service web in karmada"))
}

func prefer(scheme string) chromedp.Action {
	return emulation.SetEmulatedMedia().WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}})
}

func testThemes(t *testing.T, browser context.Context) {
	p, _ := openRecreate(t, browser)
	look := func() []string {
		return eval[[]string](p, `[getComputedStyle(document.body).backgroundColor, document.querySelector("canvas").toDataURL()]`)
	}
	p.do(prefer("light"))
	light := look()
	p.do(prefer("dark"))
	dark := look()
	p.Expect(dark[0]).NotTo(Equal(light[0]))
	p.Expect(dark[1]).NotTo(Equal(light[1]), "the timeline is painted anew")
	p.click("#theme")
	p.Expect(look()[0]).To(Equal(light[0]))
	p.Expect(p.targets()).To(ContainElement(HaveField("Painted", true)))
}

func testAwkwardText(t *testing.T, browser context.Context) {
	p := open(t, browser, saying(t, awkward))
	p.click(".scenarios a")
	p.waitFor(".trail button")
	for _, selector := range []string{"h2", ".trail", ".detail h3", ".steps", ".writes"} {
		p.Expect(p.text(selector)).To(ContainSubstring(shownAwkward), selector)
	}
	p.Expect(p.text(".detail .after")).To(ContainSubstring("marquee"))
	p.Expect(eval[int](p, `document.querySelectorAll("marquee, a:not([href^='#'])").length`)).To(BeZero())
	p.Expect(strings.ContainsAny(eval[string](p, "document.body.textContent"), "\x1b\x00\u202e\u0085\r")).To(BeFalse())
}

// This also shows that a tab does notice what the other tests expect none of.
func testPolicy(t *testing.T, browser context.Context) {
	p := open(t, browser, written(t, Result{}))
	ran := eval[bool](p, `new Promise((done) => {
		document.addEventListener("securitypolicyviolation", () => done(Boolean(window.ran)));
		document.body.append(element("script", "", "window.ran = true"));
		if (window.ran) done(true);
	})`)
	p.Expect(ran).To(BeFalse())
	p.Eventually(p.takeComplaints, patience).Should(ContainElement(ContainSubstring("Content Security Policy")))
}

func writeBusy(t testing.TB) string {
	dir := t.TempDir()
	NewWithT(t).Expect(Write(dir, Result{Scenarios: []Entry{record(t, dir, "busy", busy(50_000))}})).To(Succeed())
	return dir
}

func testManyChanges(t *testing.T, browser context.Context) {
	p := open(t, browser, writeBusy(t))
	p.waitFor("canvas")
	p.Expect(p.text(".shown")).To(Equal("50,000 writes"))
	p.Expect(eval[int](p, `document.querySelectorAll("*").length`)).To(BeNumerically("<", 500))
	p.Expect(len(p.targets())).To(BeNumerically("<", 500), "only the lanes in view are painted")

	eval[int](p, `document.querySelector(".lanes").scrollTop = 1e6`)
	p.do()
	targets := p.targets()
	last := targets[len(targets)-1]
	p.do(chromedp.MouseClickXY(last.X, last.Y))
	p.Expect(p.text(".detail")).To(MatchRegexp(`changed Service web-4999 in member20 At 49.999 s.* annotation hash "\w{16}" "\w{16}"`))
}

func testNoRecording(t *testing.T, browser context.Context) {
	result, err := Read("testdata/version1")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	broken := entry("broken", judge.Errored)
	broken.Message = "etcd did not start"
	result.Scenarios = append(result.Scenarios, broken)
	p := open(t, browser, written(t, result))

	p.click(".scenarios a")
	p.Expect(p.text(".message")).To(Equal("etcd did not start"))
	p.click(".back")
	p.click(".scenarios tr:last-child a")
	p.waitFor(".trail button")
	p.Expect(p.text(".problem")).To(ContainSubstring("this run has no recording"))
	p.Expect(p.text(".trail")).To(Equal("1 kubectl changed Service web in karmada label app"))
}

// BenchmarkOpen loads a report of 50,000 changes, up to its painted timeline.
func BenchmarkOpen(b *testing.B) {
	p := open(b, launch(b), writeBusy(b))
	for b.Loop() {
		p.do(chromedp.Reload())
		p.waitFor("canvas")
	}
	const paints = 100
	b.ReportMetric(eval[float64](p, `{
		const [{timeline}] = explorers.values(), began = performance.now();
		for (let i = 0; i < %[1]d; i++) timeline.paint();
		(performance.now() - began) / %[1]d;
	}`, paints), "ms/paint")
}
