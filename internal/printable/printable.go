// Package printable makes recorded text safe to show on a terminal.
package printable

import (
	"strconv"
	"strings"
	"unicode"
)

// Line returns the text with control characters, line breaks among them, spelt out as escapes.
func Line(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
