// Package spelling finds the word that a user meant.
package spelling

import (
	"fmt"
	"slices"
	"strings"
)

const (
	longestWord = 256
	mostListed  = 30
)

// Nearest returns the valid word that word is most likely a misspelling of, if any is close.
func Nearest(word string, valid []string) (string, bool) {
	if len(word) > longestWord {
		return "", false
	}
	best, least := "", max(2, len(word)/3)+1
	for _, candidate := range slices.Sorted(slices.Values(valid)) {
		d := distance(strings.ToLower(word), strings.ToLower(candidate))
		if d < least && d < max(len(word), len(candidate)) {
			best, least = candidate, d
		}
	}
	return best, best != ""
}

// Hint returns the end of an error about an unknown word: the nearest valid word, or else all of
// them if they are few. It starts with its own punctuation, and may be empty.
func Hint(word string, valid []string) string {
	if nearest, ok := Nearest(word, valid); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	if len(valid) == 0 || len(valid) > mostListed {
		return ""
	}
	return "; use one of " + strings.Join(slices.Sorted(slices.Values(valid)), ", ")
}

// distance counts edits, and takes two swapped neighbours as one.
func distance(a, b string) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitute := above[j-1]
			if a[i-1] != b[j-1] {
				substitute++
			}
			row[j] = min(substitute, above[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, above, row = above, row, older
	}
	return above[len(b)]
}
