package reports

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"
)

// patience bounds a wait for the browser. It is no measure of speed.
const patience = 2 * time.Minute

// launch starts Chromium for the length of a test.
func launch(t testing.TB) context.Context {
	path, err := exec.LookPath(cmp.Or(os.Getenv("FEDRIG_CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CI") == "" && os.Getenv("FEDRIG_CHROMIUM") == "" {
		t.Skip("no chromium on PATH; install it, or set FEDRIG_CHROMIUM")
	}
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.WindowSize(1400, 1200), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
		"disable-component-update", "disable-sync", "disable-dev-shm-usage",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, _ := chromedp.NewContext(allocator)
	g.Expect(chromedp.Run(browser)).To(Succeed())
	t.Cleanup(func() { _ = chromedp.Cancel(browser) }) // stop kills it if it does not close.
	return browser
}

// A tab shows one report. Its test fails on any message in the console, and on any request but the page's own.
type tab struct {
	*WithT
	ctx context.Context

	mu         sync.Mutex
	complaints []string
}

func open(t testing.TB, browser context.Context, dir string) *tab {
	address := (&url.URL{Scheme: "file", Path: filepath.Join(dir, HTMLFile)}).String()
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, cancel := context.WithTimeout(ctx, patience)
	p := &tab{WithT: NewWithT(t), ctx: ctx}
	chromedp.ListenTarget(ctx, func(event any) {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if event.Request.URL != address && !strings.HasPrefix(event.Request.URL, "data:") {
				p.complaints = append(p.complaints, "request: "+event.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			p.complaints = append(p.complaints, "exception: "+event.ExceptionDetails.Error())
		case *runtime.EventConsoleAPICalled:
			p.complaints = append(p.complaints, "console."+event.Type.String())
		case *log.EventEntryAdded:
			if event.Entry.Level == log.LevelError || event.Entry.Level == log.LevelWarning {
				p.complaints = append(p.complaints, "log: "+event.Entry.Text)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		cancel()
		p.Expect(p.takeComplaints()).To(BeEmpty())
	})
	p.do(chromedp.Navigate(address))
	return p
}

func (p *tab) takeComplaints() (complaints []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	complaints, p.complaints = p.complaints, nil
	return complaints
}

// do runs the actions, and waits until what they changed has been painted.
func (p *tab) do(actions ...chromedp.Action) {
	p.THelper()
	p.Expect(chromedp.Run(p.ctx, actions...)).To(Succeed())
	eval[bool](p, "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))")
}

func eval[T any](p *tab, format string, args ...any) (value T) {
	p.THelper()
	await := func(params *runtime.EvaluateParams) *runtime.EvaluateParams { return params.WithAwaitPromise(true) }
	p.Expect(chromedp.Run(p.ctx, chromedp.Evaluate(fmt.Sprintf(format, args...), &value, await))).To(Succeed())
	return value
}

func (p *tab) waitFor(selector string) { p.do(chromedp.WaitVisible(selector, chromedp.ByQuery)) }

func (p *tab) click(selector string) { p.do(chromedp.Click(selector, chromedp.ByQuery)) }

func (p *tab) press(keys string) { p.do(chromedp.KeyEvent(keys)) }

func (p *tab) pick(name, value string) {
	eval[bool](p, "Object.assign(document.querySelector('select[name=%s]'), {value: %q}).dispatchEvent(new Event('change'))", name, value)
	p.do()
}

// texts reads the visible elements that match, with each run of white space as one space.
func (p *tab) texts(selector string) []string {
	return eval[[]string](p, `[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText.replace(/\s+/g, " ").trim())`, selector)
}

func (p *tab) text(selector string) string { return strings.Join(p.texts(selector), "\n") }

// A target is a mark on the canvas, placed in the window.
type target struct {
	X, Y                        float64
	Number                      int
	Cluster, Kind, Verb, Writer string
	// Painted is set if the canvas has the writer's colour there.
	Painted bool
}

// targets lists the marks that the scenario opened last shows.
func (p *tab) targets() []target {
	return eval[[]target](p, `{
		const {canvas, targets, colours} = [...explorers.values()].at(-1).timeline;
		canvas.scrollIntoView({block: "nearest"});
		const box = canvas.getBoundingClientRect();
		const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", {willReadFrequently: true});
		copy.drawImage(canvas, 0, 0);
		targets.map(({x, y, number, mark}) => ({
			x: box.left + x, y: box.top + y, number, cluster: mark.lane.cluster, kind: mark.lane.kind, verb: mark.verb, writer: mark.writer.name,
			painted: colours[mark.writer.colour] === "rgb(" + copy.getImageData(x, y + 7, 1, 1).data.slice(0, 3).join(", ") + ")",
		}));
	}`)
}
