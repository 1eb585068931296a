package recorder

import "testing"

func TestLastManager(t *testing.T) {
	const (
		one  = `{"f:spec":{"f:a":{}}}`
		two  = `{"f:spec":{"f:a":{},"f:b":{}}}`
		list = `{"f:spec":{"f:list":{}}}`
	)
	entry := func(name, second, fields string) manager { return manager{name: name, time: second, fields: fields} }
	step, controller := entry("fedrig", "1", two), entry("controller", "2", list)
	both, sameSecond := []manager{step, controller}, []manager{step, entry("controller", "1", list)}
	for name, test := range map[string]struct {
		old, now []manager
		// spec is what {"a":1,"list":[1],"unowned":1} became, where the entries do not tell.
		spec, want string
	}{
		"a new entry":                 {[]manager{step}, both, `{}`, "controller"},
		"a new time":                  {both, []manager{entry("fedrig", "3", two), controller}, `{}`, "fedrig"},
		"a field taken in one second": {[]manager{step}, []manager{entry("fedrig", "1", one), entry("controller", "1", list)}, `{}`, "controller"},
		"a step's field removed":      {both, []manager{entry("fedrig", "1", one), controller}, `{}`, ""},
		"a whole entry removed":       {both, []manager{step}, `{}`, ""},
		"an own list written again":   {sameSecond, sameSecond, `{"a":1,"list":[1,2],"unowned":1}`, "controller"},
		"an own field written again":  {sameSecond, sameSecond, `{"a":2,"list":[1],"unowned":1}`, "fedrig"},
		"an unowned field removed":    {both, both, `{"a":1,"list":[1]}`, ""},
	} {
		old := &state{managers: test.old, object: []byte(`{"spec":{"a":1,"list":[1],"unowned":1}}`)}
		if got := lastManager(old, &state{managers: test.now, object: []byte(`{"spec":` + test.spec + `}`)}); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
	if got := lastManager(&state{managers: both}, &state{managers: both, terminating: true}); got != "" {
		t.Errorf("a deletion was credited to %q", got)
	}
}
