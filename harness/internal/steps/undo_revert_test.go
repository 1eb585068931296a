package steps

import (
	"reflect"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestRevertedKeepsWhatOthersChanged(t *testing.T) {
	for name, test := range map[string]struct{ before, after, current, want string }{
		"untouched since":           {"{a: 1}", "{a: 2}", "{a: 2}", "{a: 1}"},
		"overwritten since":         {"{a: 1}", "{a: 2}", "{a: 3}", "{a: 3}"},
		"a key added beside":        {"{}", "{labels: {ours: x}}", "{labels: {ours: x, theirs: z}}", "{labels: {theirs: z}}"},
		"a key removed":             {"{a: 1, b: 1}", "{b: 1}", "{b: 2}", "{a: 1, b: 2}"},
		"an item added beside":      {"{}", "{taints: [ours]}", "{taints: [ours, theirs]}", "{taints: [theirs]}"},
		"their item removed since":  {"[theirs]", "[theirs, ours]", "[ours]", "[]"},
		"an item removed":           {"[old]", "[]", "[theirs]", "[theirs, old]"},
		"an item that is back":      {"[old]", "[]", "[old]", "[old]"},
		"an item rewritten by both": {"[{name: a, v: 1}]", "[{name: a, v: 2}]", "[{name: a, v: 3}]", "[{name: a, v: 3}]"},
	} {
		parse := func(text string) (value any) {
			if err := yaml.Unmarshal([]byte(text), &value); err != nil {
				t.Fatal(err)
			}
			return value
		}
		current := parse(test.current)
		if got := reverted(current, parse(test.before), parse(test.after)); !reflect.DeepEqual(got, parse(test.want)) {
			t.Errorf("%s: got %v, want %s", name, got, test.want)
		}
		if !reflect.DeepEqual(current, parse(test.current)) {
			t.Errorf("%s: the current state was altered in place", name)
		}
	}
}
