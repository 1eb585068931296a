// Package settle tells when a federation has come to rest.
package settle

import (
	"context"
	"sync"
	"time"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/recorder"
)

const (
	// cascadeGap is the longest pause seen inside one cascade of changes.
	cascadeGap = 300 * time.Millisecond
	// sliceDelay covers the second that the EndpointSlice controller waits after a slice is deleted.
	sliceDelay = 1300 * time.Millisecond
	// blindSilence is rest where the controllers' queues cannot be read.
	blindSilence = 2 * time.Second
	// longSilence is rest even with busy queues, which may be retrying a member that is away.
	longSilence = 10 * time.Second
	// namespacePatience is how long a terminating namespace holds rest off; one can be stuck for good.
	namespacePatience = 20 * time.Second
	// cyclePatience is how long an object must go round in circles before the wait is given up.
	cyclePatience = 10 * time.Second

	poll = 100 * time.Millisecond
)

// Queues reads the controllers' work queues, as a federation does.
type Queues interface {
	Load(context.Context) (fakeclusters.Load, error)
	LoadAfter(context.Context, fakeclusters.Load) (fakeclusters.Load, error)
}

// Detector judges rest from the changes that are recorded and from the controllers' work queues.
type Detector struct {
	Recorder *recorder.Recorder
	Queues   Queues

	waiting sync.Mutex
}

// Wait reports whether rest came within timeout.
func (d *Detector) Wait(ctx context.Context, timeout time.Duration) (bool, error) {
	d.waiting.Lock()
	defer d.waiting.Unlock()
	defer d.Recorder.LookForCycles()()
	started := time.Now()
	var previous reading
	for {
		if err := await.Sleep(ctx, poll); err != nil {
			return false, err
		}
		var current reading
		if time.Since(latest(started, d.Recorder.Activity().LastChange)) >= cascadeGap-poll {
			current = readingOf(d.Queues.Load(ctx))
		}
		// Asked again, since changes may have come while the queues were read.
		activity := d.Recorder.Activity()
		if atRest(time.Now(), started, activity, previous, current) {
			return true, d.Recorder.CatchUp(ctx)
		}
		previous = current
		waited, silence := time.Since(started), time.Since(activity.LastChange)
		if waited > timeout || activity.Cycling && waited > cyclePatience && silence < cascadeGap {
			return silence >= blindSilence, nil
		}
	}
}

// reading is one look at the queues. The zero value is none.
type reading struct {
	taken, idle, blind bool
	given              int64
}

func readingOf(load fakeclusters.Load, err error) reading {
	return reading{taken: true, idle: len(load.Busy) == 0, blind: err != nil || load.Partial, given: load.Given}
}

func atRest(now, started time.Time, activity recorder.Activity, previous, current reading) bool {
	silence := now.Sub(latest(started, activity.LastChange))
	switch {
	case silence < cascadeGap, now.Sub(activity.LastSliceDelete) < sliceDelay, now.Sub(activity.Terminating) < namespacePatience:
		return false
	case silence >= longSilence:
		return true
	case current.blind && silence < blindSilence:
		return false
	}
	// An empty queue alone says little: its item may be on the way to the next one.
	return previous.taken && previous.idle && current.idle && previous.given == current.given
}

// Drain waits, for a second at most, until the controllers have taken up what they were just given.
func (d *Detector) Drain(ctx context.Context) error {
	read := d.Queues.Load
	for started := time.Now(); time.Since(started) < time.Second; {
		if err := await.Sleep(ctx, 25*time.Millisecond); err != nil {
			return err
		}
		load, err := read(ctx)
		if now := readingOf(load, err); now.idle && (!now.blind || time.Since(started) >= poll) {
			break
		}
		if err == nil {
			read = func(ctx context.Context) (fakeclusters.Load, error) { return d.Queues.LoadAfter(ctx, load) }
		}
	}
	return nil
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
