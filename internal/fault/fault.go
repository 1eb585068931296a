// Package fault tells the user's mistakes (exit status 2) from the harness's failures (3).
package fault

import (
	"errors"
	"fmt"
)

type badInput struct{ error }

func (b badInput) Unwrap() error { return b.error }

// BadInput formats an error, as fmt.Errorf does, and marks it as the user's to correct.
func BadInput(format string, args ...any) error {
	return badInput{fmt.Errorf(format, args...)}
}

// IsBadInput reports whether err, or one that it wraps, came from BadInput.
func IsBadInput(err error) bool {
	return errors.As(err, new(badInput))
}
