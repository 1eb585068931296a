// Package auditlog turns the Kubernetes audit logs of several clusters into one recording.
package auditlog

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/audit"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/redact"
	"github.com/fedrig/fedrig/internal/unscripted"
)

// maxLine leaves room for the deletion of a large collection.
const maxLine = 64 << 20

// Logs gathers the writes of audit logs, which may stand in any order, and replays them as they
// happened. It keeps them, redacted, in a temporary file.
type Logs struct {
	redactor *redact.Redactor
	spool    *spool
	kinds    kindNames
	coverage coverage
}

// New returns an empty Logs, which the caller must close.
func New() (*Logs, error) {
	spool, err := newSpool()
	if err != nil {
		return nil, err
	}
	return &Logs{redactor: redact.New(), spool: spool, kinds: kindNames{}}, nil
}

// Close gives up the temporary file.
func (l *Logs) Close() error { return l.spool.file.Close() }

// Unzip returns the stream's text, whether or not it is compressed with gzip.
func Unzip(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	if magic, _ := buffered.Peek(2); !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return buffered, nil
	}
	unzipped, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	return bufio.NewReaderSize(unzipped, 64<<10), nil
}

// Read takes in one log of a cluster, plain or gzip. Errors in it are bad input, and start with its name.
func (l *Logs) Read(ctx context.Context, cluster, name string, r io.Reader) error {
	text, err := Unzip(r)
	if err != nil {
		return fault.BadInput("%s: %w", name, err)
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	unterminated := false
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		unterminated = atEOF && bytes.IndexByte(data, '\n') < 0
		return bufio.ScanLines(data, atEOF)
	})
	number, seen, cut := 0, false, false
	for lines.Scan() {
		number++
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if cut = seen && unterminated && !json.Valid(line); cut {
			break
		}
		events, err := decode(line)
		if err != nil {
			return fault.BadInput("%s: line %d: %w", name, number, err)
		}
		seen = true
		if err := cmp.Or(l.add(cluster, events), ctx.Err()); err != nil {
			return err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fault.BadInput("%s: line %d: longer than %d MiB", name, number+1, maxLine>>20)
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return fault.BadInput("%s: line %d: %w", name, number+1, err)
	case !seen:
		return fault.BadInput("%s: line 1: the file is empty, so there is nothing to judge", name)
	case cut || err != nil:
		l.coverage.cut = append(l.coverage.cut, name)
	}
	return nil
}

// decode returns a line's event, or the events of a batch that a webhook backend received.
func decode(line []byte) ([]audit.Event, error) {
	var decoded struct {
		audit.Event
		Items []audit.Event `json:"items"`
	}
	if err := json.Unmarshal(line, &decoded); err != nil {
		return nil, fmt.Errorf("not an audit event (one JSON object a line): %w", err)
	}
	events := decoded.Items
	if events == nil {
		events = []audit.Event{decoded.Event}
	}
	for i := range events {
		event := &events[i]
		if event.Stage == "" || event.Verb == "" {
			return nil, errors.New("not an audit event: it has no stage or no verb")
		}
		if event.Received.IsZero() {
			event.Received = event.Completed
		}
		if event.IsWrite() && event.Received.IsZero() {
			return nil, errors.New("the audit event has no requestReceivedTimestamp")
		}
	}
	return events, nil
}

func (l *Logs) add(cluster string, events []audit.Event) error {
	for i := range events {
		for _, w := range l.writesOf(cluster, &events[i]) {
			l.coverage.note(w)
			if err := l.spool.add(w); err != nil {
				return err
			}
		}
	}
	return nil
}

// Replay emits the whole recording, which starts with the given header. The given silence ends a
// stretch. Logs that hold no write are bad input.
func (l *Logs) Replay(ctx context.Context, header recording.Header, silence time.Duration, emit func(recording.Entry)) error {
	if len(l.spool.index) == 0 {
		return fault.BadInput("nothing to judge: the audit logs hold no write at the stage ResponseComplete, Events and Leases aside")
	}
	stream := unscripted.New(silence, emit)
	r := newReplay(l, stream.Add)
	var now time.Time
	for w, err := range l.spool.inOrder() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if now.IsZero() {
			header.Time, header.Notes = w.Time, append(header.Notes, l.coverage.notes()...)
			stream.Add(recording.Entry{Header: &header})
		}
		now = w.Time
		r.play(w)
	}
	stream.Add(recording.Entry{End: &recording.End{Time: now}})
	return nil
}
