package yamlfile

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func value(t *testing.T, text string) any {
	t.Helper()
	documents, err := Parse("f", []byte(text))
	if err != nil || len(documents) != 1 {
		t.Fatalf("%q gave %d documents and %v", text, len(documents), err)
	}
	return documents[0].Value()
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	const clean = "a:\n  b: 1\n  c: |\n    é😀\n"
	want := map[string]any{"a": map[string]any{"b": int64(1), "c": "é😀\n"}}
	forms := []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "---\n# none\n---\n" + clean + "---\n",
		"{\n\t\"a\": {\"b\": 1.0, \"c\": \"é\\ud83d\\ude00\\n\"}\n}",
		"a: {<<: [{b: &one 1, c: x}, {b: 2}], c: \"é😀\\n\", b: *one}",
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			encoded, err := unicode.UTF16(order, mark).NewEncoder().String(clean)
			if err != nil {
				t.Fatal(err)
			}
			forms = append(forms, encoded)
		}
	}
	for _, form := range forms {
		if got := value(t, form); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %v", form, got)
		}
	}
}

func TestScalarsReadAsInKubectl(t *testing.T) {
	got := value(t, "[yes, 'yes', Off, 0644, 0x10, 1e3, 1.5, 2024-01-02, ~, 500m, !!str no, 1:30]")
	want := []any{true, "yes", false, int64(420), int64(16), int64(1000), 1.5, "2024-01-02", nil, "500m", "no", "1:30"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestFaultsNameLineAndCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for text, want := range map[string]string{
		"a:\n  b: 1\n\tc: 2\n":            "f:3: a tab in the indentation",
		"a: 1\nb: 2\na: 3\n":              `f:3: duplicate key "a", first on line 1`,
		"{\"a\": 1,\n\"a\": 2}":           `f:2: duplicate key "a"`,
		"a:\n  b: 1\n  c: 2\n d: 3\ne: 4": "f:4: did not find expected key",
		"a: 1\nb: *none\nc: 2":            "f:2: unknown anchor",
		"a: 1\nb: {c: ${D}}":              "a value with ${...} needs quotes",
		"a: 1\nb: caf\xe9":                "f:2: not UTF-8",
		"a:\u00a01\nb: 2":                 "f:1: a no-break space",
		"```yaml\na: 1\n```":              "f:1: a Markdown fence",
		"a: .inf":                         "f:1: .inf is not a number",
		"a: &a [*a]":                      "nested deeper than the limit",
		bomb:                              "values, with aliases expanded",
		strings.Repeat("[", 20_000):       "nested deeper than the limit",
		strings.Repeat("#", MaxBytes+1):   "f: larger than the limit of 8 MiB",
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", text, err, want)
		}
	}
}
