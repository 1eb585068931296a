package recording

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
)

// FileName is the name of the recording in a scenario's result folder.
const FileName = "recording.jsonl"

const (
	formatVersion = 1
	// maxLine is far above any object that an API server stores.
	maxLine = 32 << 20
)

// Writer writes a recording, an entry a line. It is not safe for concurrent use.
type Writer struct {
	buffer  *bufio.Writer
	encoder *json.Encoder
}

// NewWriter returns a Writer that buffers what it writes to w.
func NewWriter(w io.Writer) *Writer {
	buffer := bufio.NewWriterSize(w, 64<<10)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	return &Writer{buffer: buffer, encoder: encoder}
}

// Write appends an entry. A header is stamped with the format's version.
func (w *Writer) Write(entry Entry) error {
	if entry.Header != nil {
		header := *entry.Header
		header.FormatVersion = formatVersion
		entry.Header = &header
	}
	return w.encoder.Encode(entry)
}

// Flush passes on what has been written so far.
func (w *Writer) Flush() error { return w.buffer.Flush() }

// Read streams a recording's entries, and stops after the first error, which names its line.
// A last line that was cut short, as when the writer was killed, is left out.
func Read(r io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(make([]byte, 64<<10), maxLine)
		unterminated := false
		lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			unterminated = atEOF && bytes.IndexByte(data, '\n') < 0
			return bufio.ScanLines(data, atEOF)
		})
		number, started := 0, false
		for lines.Scan() {
			number++
			line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
			if len(line) == 0 {
				continue
			}
			if started && unterminated && !json.Valid(line) {
				break
			}
			entry, err := decode(line, started)
			if err != nil {
				yield(Entry{}, fmt.Errorf("line %d: %w", number, err))
				return
			}
			started = true
			if !yield(entry, nil) {
				return
			}
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(Entry{}, fmt.Errorf("line %d: longer than %d MiB", number+1, maxLine>>20))
		case err != nil:
			yield(Entry{}, fmt.Errorf("line %d: %w", number+1, err))
		case !started:
			yield(Entry{}, errors.New("line 1: the recording is empty"))
		}
	}
}

func decode(line []byte, started bool) (Entry, error) {
	var entry Entry
	// A newer format may not decode, but its version still does.
	err := json.Unmarshal(line, &entry)
	switch header := entry.Header; {
	case header != nil && header.FormatVersion > formatVersion:
		return entry, fmt.Errorf("the recording has format version %d, and this fedrig reads up to %d: use a newer fedrig",
			header.FormatVersion, formatVersion)
	case err != nil:
		return entry, fmt.Errorf("not an entry of a recording: %w", err)
	case !started && (header == nil || header.FormatVersion < 1):
		return entry, errors.New("not a recording: it does not start with a header and a format version")
	case started && header != nil:
		return entry, errors.New("a second header: a file holds one recording")
	case entry == Entry{}:
		return entry, errors.New("not an entry of a recording: it has none of the known keys")
	}
	return entry, nil
}
