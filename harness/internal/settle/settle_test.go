package settle

import (
	"testing"
	"time"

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
