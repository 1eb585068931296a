package recording

import (
	"os"
	"strings"
	"testing"
)

func readAll(text string) (entries []Entry, err error) {
	for entry, err := range Read(strings.NewReader(text)) {
		if err != nil {
			return entries, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// The sample sets every field of version 1, so this fails if one is renamed or dropped.
func TestVersion1StillReadsAndWritesTheSame(t *testing.T) {
	sample, err := os.ReadFile("testdata/version1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	entries, err := readAll(string(sample))
	if err != nil {
		t.Fatal(err)
	}
	entries[0].Header.FormatVersion = 0 // the Writer stamps it
	var out strings.Builder
	w := NewWriter(&out)
	for _, entry := range entries {
		if err := w.Write(entry); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil || out.String() != string(sample) {
		t.Errorf("%v; wrote\n%s", err, &out)
	}
}

func TestRead(t *testing.T) {
	const header, end = `{"header":{"formatVersion":1}}` + "\n", `{"end":{}}`
	for _, c := range []struct {
		name, text string
		entries    int
		err        string
	}{
		{"no last line break", header + end, 2, ""},
		{"BOM, CRLF and a blank line", "\ufeff" + strings.TrimSpace(header) + "\r\n\r\n" + end + "\r\n", 2, ""},
		{"a cut last line", header + `{"change":{"clu`, 1, ""},
		{"a broken line", header + "{\"change\":\n" + end, 1, "line 2: not an entry"},
		{"an unknown entry", header + "{\"chnage\":{}}\n", 1, "line 2: not an entry"},
		{"a newer format", `{"header":{"formatVersion":2,"name":{}}}`, 0, "line 1: the recording has format version 2"},
		{"no header", end, 0, "line 1: not a recording"},
		{"two headers", header + header, 1, "line 2: a second header"},
		{"nothing", "", 0, "line 1: the recording is empty"},
	} {
		entries, err := readAll(c.text)
		if len(entries) != c.entries || (err == nil) != (c.err == "") || err != nil && !strings.HasPrefix(err.Error(), c.err) {
			t.Errorf("%s: got %d entries and %v, want %d and %q", c.name, len(entries), err, c.entries, c.err)
		}
	}
}
