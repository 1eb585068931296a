package settle

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/internal/recorder"
)

func TestAtRest(t *testing.T) {
	now := time.Now()
	ago := func(seconds float64) time.Time { return now.Add(-time.Duration(seconds * float64(time.Second))) }
	idle := reading{taken: true, idle: true, given: 7}
	busy := reading{taken: true, given: 7}
	blind := reading{taken: true, idle: true, blind: true, given: 7}
	for name, test := range map[string]struct {
		activity          recorder.Activity
		previous, current reading
		want              bool
	}{
		"silent and idle twice":           {recorder.Activity{LastChange: ago(0.4)}, idle, idle, true},
		"a change a moment ago":           {recorder.Activity{LastChange: ago(0.1)}, idle, idle, false},
		"idle only once":                  {recorder.Activity{LastChange: ago(0.4)}, reading{}, idle, false},
		"work came and went in between":   {recorder.Activity{LastChange: ago(0.4)}, idle, reading{taken: true, idle: true, given: 8}, false},
		"a busy queue":                    {recorder.Activity{LastChange: ago(5)}, busy, busy, false},
		"busy, but silent for very long":  {recorder.Activity{LastChange: ago(11)}, busy, busy, true},
		"a slice was deleted":             {recorder.Activity{LastChange: ago(1), LastSliceDelete: ago(1)}, idle, idle, false},
		"a namespace is terminating":      {recorder.Activity{LastChange: ago(4), Terminating: ago(4)}, idle, idle, false},
		"a namespace is stuck":            {recorder.Activity{LastChange: ago(4), Terminating: ago(30)}, idle, idle, true},
		"queues unseen, briefly silent":   {recorder.Activity{LastChange: ago(1)}, blind, blind, false},
		"queues unseen, silent for a bit": {recorder.Activity{LastChange: ago(2.1)}, blind, blind, true},
	} {
		if got := atRest(now, ago(60), test.activity, test.previous, test.current); got != test.want {
			t.Errorf("%s: at rest is %v", name, got)
		}
	}
	if atRest(now, ago(0.1), recorder.Activity{LastChange: ago(60)}, idle, idle) {
		t.Error("silence from before the step counted")
	}
}

// scriptedQueues gives one answer a read, and notes what each read was told of the one before.
type scriptedQueues struct{ answers, told [][]string }

func (q *scriptedQueues) Load(ctx context.Context) (fakeclusters.Load, error) {
	return q.LoadAfter(ctx, fakeclusters.Load{Busy: []string{"all"}})
}

func (q *scriptedQueues) LoadAfter(_ context.Context, earlier fakeclusters.Load) (fakeclusters.Load, error) {
	q.told = append(q.told, earlier.Busy)
	return fakeclusters.Load{Busy: q.answers[len(q.told)-1]}, nil
}

func TestDrainReadsEveryQueueOnceAndThenFollowsTheBusy(t *testing.T) {
	queues := &scriptedQueues{answers: [][]string{{"a", "b"}, {"b"}, nil}}
	if err := (&Detector{Queues: queues}).Drain(t.Context()); err != nil {
		t.Fatal(err)
	}
	if want := [][]string{{"all"}, {"a", "b"}, {"b"}}; !slices.EqualFunc(queues.told, want, slices.Equal) {
		t.Errorf("the reads followed %v, and not %v", queues.told, want)
	}
}
