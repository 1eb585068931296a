package spelling

import "testing"

func TestHint(t *testing.T) {
	for word, want := range map[string]string{
		"aplpy":   `; did you mean "apply"?`,
		"ASSERT":  `; did you mean "assert"?`,
		"nothing": "; use one of apply, assert",
	} {
		if got := Hint(word, []string{"assert", "apply"}); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
