package recorder

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/fedrig/fedrig/internal/audit"
)

// auditLog follows a file that an API server appends to.
type auditLog struct {
	path    string
	file    *os.File
	lines   *bufio.Reader
	partial []byte
}

// openAuditLog starts at the end of what is there. The file may not exist before its first entry.
func openAuditLog(path string) *auditLog {
	log := &auditLog{path: path}
	if log.open() == nil {
		_, _ = log.file.Seek(0, io.SeekEnd)
	}
	return log
}

func (l *auditLog) open() (err error) {
	if l.file, err = os.Open(l.path); err == nil {
		l.lines = bufio.NewReaderSize(l.file, 64<<10)
	}
	return err
}

// read returns the writes that were logged since the last call.
func (l *auditLog) read() ([]*audit.Event, error) {
	if l.file == nil {
		if err := l.open(); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	var events []*audit.Event
	for {
		line, err := l.lines.ReadBytes('\n')
		l.partial = append(l.partial, line...)
		if errors.Is(err, io.EOF) {
			return events, nil
		}
		if err != nil {
			return events, err
		}
		// A line that does not parse was cut by our seek, or by a killed server.
		event := &audit.Event{}
		if json.Unmarshal(l.partial, event) == nil && event.IsWrite() {
			events = append(events, event)
		}
		l.partial = nil
	}
}

func (l *auditLog) close() {
	if l.file != nil {
		_ = l.file.Close()
	}
}
