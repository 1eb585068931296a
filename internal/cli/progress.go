package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/printable"
	"github.com/fedrig/fedrig/reports"
)

// progress shows the running scenarios: on a terminal a live line each, elsewhere a line a step.
// What is written to it appears above the live lines.
type progress struct {
	stdout, stderr io.Writer
	// width returns the terminal's; it is nil if there is none.
	width func() int
	done  chan struct{}
	close func()

	mu      sync.Mutex
	running []*liveLine
	drawn   int
	paused  bool
}

type liveLine struct {
	label, doing string
	since        time.Time
	changes      int
}

func newProgress(stdout, stderr io.Writer) *progress {
	p := &progress{stdout: stdout, stderr: stderr, done: make(chan struct{})}
	p.close = sync.OnceFunc(func() { close(p.done) })
	if file, isFile := stderr.(*os.File); isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.width = func() int {
			width, _, _ := term.GetSize(int(file.Fd()))
			return max(width, 20)
		}
		go p.animate()
	}
	return p
}

func (p *progress) animate() {
	for ticks := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-ticks:
			p.above(func() {})
		case <-p.done:
			return
		}
	}
}

// above runs print with the live lines out of the way.
func (p *progress) above(print func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn > 0 {
		_, _ = fmt.Fprintf(p.stderr, "\x1b[%dF\x1b[J", p.drawn)
		p.drawn = 0
	}
	print()
	if p.width == nil || p.paused {
		return
	}
	for _, line := range p.running {
		text := []rune(fmt.Sprintf("%4.0fs  %s: %s  (%d changes)", time.Since(line.since).Seconds(), line.label, line.doing, line.changes))
		say(p.stderr, "%s", string(text[:min(len(text), p.width()-1)]))
		p.drawn++
	}
}

// pause ends the live lines for good, and then runs print.
func (p *progress) pause(print func()) {
	p.above(func() {
		p.paused = true
		print()
	})
}

func (p *progress) Write(text []byte) (n int, err error) {
	p.above(func() { n, err = p.stderr.Write(text) })
	return n, err
}

// started adds a scenario's line, and returns what keeps it up to date and what ends it.
func (p *progress) started(label string) (func(recording.Entry), func(reports.Entry)) {
	line := &liveLine{label: label, since: time.Now()}
	p.above(func() { p.running = append(p.running, line) })
	p.update(line, "starting the federation", true)
	observe := func(entry recording.Entry) {
		switch {
		case entry.Step != nil:
			p.update(line, printable.Line(entry.Step.Name), entry.Step.Parent == 0)
		case entry.Change != nil && entry.Change.Verb != recording.Existing:
			p.mu.Lock()
			line.changes++
			p.mu.Unlock()
		}
	}
	return observe, func(entry reports.Entry) {
		p.above(func() {
			p.running = slices.DeleteFunc(p.running, func(other *liveLine) bool { return other == line })
			if !p.paused {
				say(p.stdout, "%s", describe(label, entry.Verdict))
			}
		})
	}
}

func (p *progress) update(line *liveLine, doing string, worthALine bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if line.doing = doing; p.width == nil && worthALine {
		say(p.stderr, "%s: %s", line.label, doing)
	}
}
