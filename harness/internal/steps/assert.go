package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/fedrig/fedrig/harness/internal/match"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

func (e *Executor) assert(ctx context.Context, step running) error {
	assert := step.Assert
	clients, err := e.clientsOf(assert.Cluster)
	if err != nil {
		return err
	}
	var condition *match.Cond
	if assert.CEL != "" {
		if condition, err = match.Condition(assert.CEL); err != nil {
			return fault.BadInput("cel: %w", err)
		}
	}
	patterns := objectsOf(assert.Objects)
	matches := make([][]scenarios.Object, len(patterns))
	// Side by side, so that all of them must hold throughout for.
	waiting, waitCtx := errgroup.WithContext(ctx)
	for i, pattern := range patterns {
		waiting.Go(func() (err error) {
			c := &claim{Assert: assert, pattern: pattern, condition: condition, saved: e.saved}
			for _, client := range clients {
				c.clusters = append(c.clusters, client.cluster)
			}
			err = e.awaitClaim(waitCtx, c, step.Timeout.Duration)
			matches[i], _ = c.matches()
			return err
		})
	}
	if err := waiting.Wait(); err != nil {
		return err
	}
	if assert.Save != "" {
		e.saved[assert.Save] = slices.Concat(matches...)
	}
	return nil
}

func (e *Executor) awaitClaim(ctx context.Context, c *claim, timeout time.Duration) error {
	limited, cancel := e.limit(ctx, timeout)
	defer cancel()
	if err := e.checkPattern(limited, c); err != nil {
		return err
	}
	// Nothing is there before a controller has got round to it, so absence counts only at rest.
	needsRest := c.Count != nil && *c.Count == 0
	for {
		if needsRest {
			if err := e.Settle(ctx, timeout); err != nil {
				return err
			}
		}
		again, err := e.observe(ctx, limited, c, needsRest)
		if !again {
			return err
		}
	}
}

// observe follows the claim until it has held for long enough, or limited ends. If it must hold
// atOnce and only comes to later, observe asks to be called again.
func (e *Executor) observe(ctx, limited context.Context, c *claim, atOnce bool) (again bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	sightings := make(chan sighting)
	c.views = map[string]*view{}
	for _, name := range c.clusters {
		go e.follow(ctx, e.clients[name], c.pattern, c.Selector, sightings)
	}

	// The first look at each cluster is owed even if the wait for rest has used up the time.
	firstLook, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for len(c.views) < len(c.clusters) && firstLook.Err() == nil {
		select {
		case s := <-sightings:
			c.take(s)
		case <-firstLook.Done():
		}
	}
	for !c.holds() {
		again = atOnce
		select {
		case s := <-sightings:
			c.take(s)
		case <-limited.Done():
			return false, fmt.Errorf("%s: %s", context.Cause(limited), c.explain())
		}
	}
	if again {
		return true, nil
	}

	held := time.Now()
	for enough := time.After(c.For.Duration); c.For.Duration > 0; {
		select {
		case s := <-sightings:
			if c.take(s); !c.holds() {
				return false, fmt.Errorf("it held for only %s of %s: %s", time.Since(held).Round(time.Millisecond), c.For.Duration, c.explain())
			}
		case <-enough:
			return false, nil
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
	return false, nil
}

// checkPattern refuses a kind or field that does not exist, with which count: 0 would always pass.
func (e *Executor) checkPattern(ctx context.Context, c *claim) error {
	if isInterpreterCall(c.pattern) {
		if e.interpreter == nil {
			return fault.BadInput("there are no InterpreterCalls without spec.interpreters")
		}
		return checkFields(ctx, e.controlPlane(), c.pattern)
	}
	// The control plane goes first: it is never down, and knows a CRD before the members do.
	var unknown error
	for _, name := range append([]string{e.controlPlane().cluster}, c.clusters...) {
		_, err := e.clients[name].locate(ctx, c.pattern, e.Namespace)
		if err == nil {
			return checkFields(ctx, e.clients[name], c.pattern)
		}
		if !meta.IsNoMatchError(err) {
			return err
		}
		unknown = err
	}
	return fault.BadInput("%w", unknown)
}
