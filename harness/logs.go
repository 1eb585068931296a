package harness

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fedrig/fedrig/internal/redact"
)

// saveLogs copies the components' logs without the Secret values and tokens in them.
func saveLogs(from, to string, redactor *redact.Redactor) error {
	if _, err := os.Stat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err := fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(to, path), 0o755)
		}
		clean := redactor.Text
		if strings.HasPrefix(entry.Name(), "audit") {
			clean = func(line string) string { return cleanAuditLine(line, redactor) }
		}
		return copyLines(filepath.Join(from, path), filepath.Join(to, path), clean)
	})
	if err != nil {
		return fmt.Errorf("saving the logs: %w", err)
	}
	return nil
}

// cleanAuditLine leaves out a last line that is still being written, which cannot be parsed.
func cleanAuditLine(line string, redactor *redact.Redactor) string {
	if !strings.HasSuffix(line, "\n") {
		return ""
	}
	if strings.Contains(line, "Secret") {
		line = strings.TrimSuffix(string(redactor.Object([]byte(line))), "\n") + "\n"
	}
	return redactor.Text(line)
}

func copyLines(from, to string, clean func(string) string) (err error) {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	output := bufio.NewWriter(target)
	defer func() { err = errors.Join(err, output.Flush(), target.Close()) }()
	// The component is still running, and may write as fast as this reads.
	for lines := bufio.NewReader(io.LimitReader(source, info.Size())); ; {
		line, err := lines.ReadString('\n')
		_, _ = output.WriteString(clean(line)) // Flush reports it.
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
