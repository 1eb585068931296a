// Package await waits for things in a way that explains a timeout.
package await

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Until asks check until it returns nil. If ctx ends first, the error holds check's last answer.
func Until(ctx context.Context, check func(context.Context) error) error {
	var last error
	for pause := 20 * time.Millisecond; ; pause = min(pause*5/4, 200*time.Millisecond) {
		err := check(ctx)
		if err == nil {
			return nil
		}
		if ctx.Err() == nil || last == nil {
			last = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), last)
		case <-time.After(pause):
		}
	}
}

// Gone waits until get answers that what it asks for is not found.
func Gone(ctx context.Context, what string, get func(context.Context) error) error {
	return Until(ctx, func(ctx context.Context) error {
		err := get(ctx)
		if err == nil {
			return fmt.Errorf("%s is still there", what)
		}
		if apierrors.IsNotFound(err) {
			return nil
		}
		return err
	})
}

// Sleep waits for the duration, or returns why ctx ended first.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}
