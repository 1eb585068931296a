package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// The limits on one file. Values and text are counted with every alias expanded.
const (
	MaxBytes  = 8 << 20
	MaxDepth  = 200
	MaxValues = 500_000
	maxText   = 2 * MaxBytes
)

// ReadFile reads a file, but only far enough past MaxBytes for Text and Parse to refuse it.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, fileError(path, err)
	}
	return data, nil
}

func fileError(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return Position{File: path}.Errorf("%v", err)
}

var plainLines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text decodes UTF-8 or UTF-16, drops byte order marks, and ends every line with a line feed alone.
func Text(name string, data []byte) (string, error) {
	if len(data) > MaxBytes {
		return "", Position{File: name}.Errorf("larger than the limit of %d MiB", MaxBytes>>20)
	}
	if order, ok := utf16Order(data); ok {
		decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
		if err != nil || len(data)%2 != 0 {
			return "", Position{File: name}.Errorf("damaged UTF-16 text; save the file as UTF-8")
		}
		data = decoded
	}
	text := plainLines.Replace(string(data))
	// A mark also starts a line where two files were joined.
	text = strings.ReplaceAll(strings.TrimLeft(text, "\ufeff"), "\n\ufeff", "\n")
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", Position{name, number}.Errorf("not UTF-8 or UTF-16 text; save the file as UTF-8")
		}
	}
	return text, nil
}

// utf16Order knows UTF-16 by its mark, or else by the zero byte of an ASCII first character.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case len(data) < 2:
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), data[0] == 0 && data[1] != 0:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}
