package reports

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/fedrig/fedrig/internal/printable"
)

func oneLine(s string) string { return printable.Line(s) }

// visible spells out control characters as oneLine does, but keeps line feeds and tabs.
func visible(s string) string {
	var b strings.Builder
	for {
		i := strings.IndexAny(s, "\n\t")
		if i < 0 {
			return b.String() + oneLine(s)
		}
		b.WriteString(oneLine(s[:i]))
		b.WriteByte(s[i])
		s = s[i+1:]
	}
}

// clip shortens s to limit characters.
func clip(s string, limit int) string {
	n := 0
	for i := range s {
		if n == limit {
			return s[:i] + "…"
		}
		n++
	}
	return s
}

// headline is the start of a message, for a table's cell.
func headline(message string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return oneLine(clip(first, 240))
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// shellCommand quotes a command for a shell. A word with control characters takes the form $'...',
// in which they can be both seen and pasted.
func shellCommand(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case plainWord.MatchString(word):
			quoted[i] = word
		case oneLine(word) == word:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		default:
			quoted[i] = dollarQuoted(word)
		}
	}
	return strings.Join(quoted, " ")
}

func dollarQuoted(word string) string {
	var b strings.Builder
	for _, c := range []byte(word) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return "$'" + b.String() + "'"
}

// isWebLink reports whether a user's link is fit to be followed.
func isWebLink(link string) bool {
	u, err := url.Parse(link)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" &&
		oneLine(link) == link && !strings.ContainsAny(link, " <>\"`|\\")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func seconds(s float64) string { return fmt.Sprintf("%.1f s", s) }
