// Package unscripted gives steps and stretches to changes that no scenario drove, so that they can
// be judged: a person's writes stand for steps, and silences end stretches.
package unscripted

import (
	"strings"
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

// DefaultSilence is well above the gaps inside a cascade, and below Karmada's ten-second timers.
const DefaultSilence = 5 * time.Second

const (
	// window bounds what counts as coming back, since a busy cluster is never silent.
	window = time.Minute
	// unrestAfter is how long changes must go on by themselves before a loop is looked for.
	unrestAfter = 30 * time.Second
	// commandGap is the longest pause between the writes of one command.
	commandGap = 250 * time.Millisecond
)

// IsPerson reports whether a writer is a program that people run by hand.
func IsPerson(writer string) bool {
	return strings.HasPrefix(writer, "kubectl") || strings.HasPrefix(writer, "karmadactl")
}

// Stream passes entries on, with Step, StepEnd, Stretch and Unrest entries between them. It goes
// by the entries' own times, and is not safe for concurrent use.
type Stream struct {
	silence time.Duration
	emit    func(recording.Entry)

	lastChange time.Time
	// busySince is when the present run of changes that no person made began.
	busySince time.Time
	steps     int
	// lastWrite is the time of the open step's last write, or zero if no step is open.
	lastWrite time.Time
	writer    string
}

// New returns a Stream in which the given silence ends a stretch.
func New(silence time.Duration, emit func(recording.Entry)) *Stream {
	return &Stream{silence: silence, emit: emit}
}

// Add takes the next entry, from the Header to the End. It sets the header's window, and ByStep on
// a person's writes. A write that already has ByStep counts as a person's.
func (s *Stream) Add(entry recording.Entry) {
	switch {
	case entry.Header != nil:
		entry.Header.WindowSeconds = max(window, s.silence).Seconds()
	case entry.Attempt != nil:
		entry.Attempt.ByStep = entry.Attempt.ByStep || IsPerson(entry.Attempt.Writer)
	case entry.Change != nil && entry.Change.Verb != recording.Existing:
		s.announce(entry.Change)
	case entry.End != nil:
		s.endStep()
	}
	s.emit(entry)
}

func (s *Stream) announce(c *recording.Change) {
	c.ByStep = c.ByStep || IsPerson(c.Writer)
	if s.lastChange.IsZero() || c.Time.Sub(s.lastChange) >= s.silence {
		s.endStep()
		s.emit(recording.Entry{Stretch: &recording.Stretch{Time: c.Time}})
		s.busySince = c.Time
	}
	s.lastChange = c.Time
	switch {
	case c.ByStep:
		if c.Time.Sub(s.lastWrite) > commandGap || c.Writer != s.writer {
			s.endStep()
			s.steps++
			s.emit(recording.Entry{Step: &recording.Step{ID: s.steps, Name: c.Writer, Verb: "write", Time: c.Time}})
		}
		s.lastWrite, s.writer, s.busySince = c.Time, c.Writer, c.Time
	case c.Time.Sub(s.busySince) >= max(unrestAfter, 6*s.silence):
		s.emit(recording.Entry{Unrest: &recording.Unrest{Since: s.busySince, Time: c.Time, Inferred: true}})
		s.busySince = c.Time
	}
}

func (s *Stream) endStep() {
	if !s.lastWrite.IsZero() {
		s.emit(recording.Entry{StepEnd: &recording.StepEnd{ID: s.steps, Time: s.lastWrite}})
		s.lastWrite = time.Time{}
	}
}
