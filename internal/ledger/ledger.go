// Package ledger takes a recording's entries as they are made: it writes them down and has them judged.
package ledger

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

// Ledger is safe for concurrent use.
type Ledger struct {
	observe func(recording.Entry)

	mu     sync.Mutex
	judge  *judge.Judge
	file   *os.File
	writer *recording.Writer
	err    error
}

// Open starts a recording in dir, or with "" one that is only judged. Observe may be nil.
func Open(dir string, observe func(recording.Entry)) (*Ledger, error) {
	l := &Ledger{judge: judge.New(), observe: observe}
	if dir == "" {
		return l, nil
	}
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		l.file, err = os.Create(filepath.Join(dir, recording.FileName))
	}
	if err != nil {
		return nil, fmt.Errorf("starting the recording: %w", err)
	}
	l.writer = recording.NewWriter(l.file)
	return l, nil
}

// Add takes the next entry. It reaches the file at once, so that a killed run can still be judged.
func (l *Ledger) Add(entry recording.Entry) {
	l.mu.Lock()
	l.judge.Add(entry)
	if l.writer != nil && l.err == nil {
		l.err = cmp.Or(l.writer.Write(entry), l.writer.Flush())
	}
	l.mu.Unlock()
	if l.observe != nil {
		l.observe(entry)
	}
}

// Findings returns those so far.
func (l *Ledger) Findings() []judge.Finding {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.judge.Findings()
}

// Verdict judges the entries so far.
func (l *Ledger) Verdict() judge.Verdict {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.judge.Verdict()
}

// Close returns an error if any entry could not be written.
func (l *Ledger) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		return nil
	}
	if err := cmp.Or(l.err, l.file.Close()); err != nil {
		return fmt.Errorf("writing the recording: %w", err)
	}
	return nil
}
