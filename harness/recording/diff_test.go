package recording

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestDiff(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"a first label", `{"metadata":{}}`, `{"metadata":{"labels":{"a.io/b~":"1"}}}`, `/metadata/labels/a.io~1b~0: >"1"`},
		{"spelling", `{"a":"<","b":null,"c":[],"d":[{"x":1,"y":2}]}`, `{ "d":[{"y":2,"x":1}], "a":"\u003c" }`, ``},
		{"an empty map with a meaning", `{"v":{}}`, `{"v":{"emptyDir":{}}}`, `/v/emptyDir: >{}`},
		{"what every write changes",
			`{"metadata":{"resourceVersion":"1","generation":1},"status":{"conditions":[{"type":"A","lastTransitionTime":"1"}]}}`,
			`{"kind":"X","metadata":{"resourceVersion":"2","generation":2,"managedFields":[{}],
			"annotations":{"endpoints.kubernetes.io/last-change-trigger-time":"2"}},"status":{"conditions":[{"type":"A","lastTransitionTime":"2"}]}}`, ``},
		{"a version that is content", `{"spec":{"resourceVersion":"1"}}`, `{"spec":{"resourceVersion":"2"}}`, `/spec/resourceVersion: "1">"2"`},
		{"ports by name", `{"ports":[{"name":"a","port":1}]}`, `{"ports":[{"name":"b"},{"name":"a","port":2}]}`, `/ports/a/port: 1>2; /ports/b: >{"name":"b"}`},
		{"an IP used again", `{"addresses":[{"ip":"1","targetRef":{"name":"a"}}]}`, `{"addresses":[{"ip":"1","targetRef":{"name":"b"}}]}`,
			`/addresses/a: {"ip":"1","targetRef":{"name":"a"}}>; /addresses/b: >{"ip":"1","targetRef":{"name":"b"}}`},
		{"subsets by their ports", `{"subsets":[{"x":1,"ports":[{"name":"b"},{"port":8}]}]}`, `{"subsets":[{"x":2,"ports":[{"name":"b"},{"port":8}]}]}`, `/subsets/8,b/x: 1>2`},
		{"strings reordered", `{"n":["a","b"]}`, `{"n":["b","a"]}`, `/n reordered: ["a","b"]>["b","a"]`},
		{"strings changed", `{"n":["a","a","b"]}`, `{"n":["b","b","a"]}`, `/n: ["a","a","b"]>["b","b","a"]`},
		{"keys reordered", `{"c":[{"name":"a"},{"name":"b"}]}`, `{"c":[{"name":"b"},{"name":"a"}]}`, `/c reordered: ["a","b"]>["b","a"]`},
		{"no keys", `{"c":[{"x":1},{"x":2}]}`, `{"c":[{"x":1},{"x":3}]}`, `/c/1/x: 2>3`},
		{"no keys, reordered", `{"c":[{"x":1},{"x":2}]}`, `{"c":[{"x":2},{"x":1}]}`, `/c reordered: [{"x":1},{"x":2}]>[{"x":2},{"x":1}]`},
		{"another type", `{"a":{"b":1}}`, `{"a":1}`, `/a: {"b":1}>1`},
	} {
		var got []string
		for _, d := range Diff([]byte(c.before), []byte(c.after)) {
			if d.Reordered {
				d.Field += " reordered"
			}
			got = append(got, fmt.Sprintf("%s: %s>%s", d.Field, d.Before, d.After))
		}
		if text := strings.Join(got, "; "); text != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, text, c.want)
		}
	}
}

// randomObject draws from few keys and values, so that two objects have much in common. It has no
// nulls and nothing empty. Each call of order may permute a list.
func randomObject(random *rand.Rand, depth int, order func([]any)) map[string]any {
	object := map[string]any{"n": random.IntN(2)}
	for _, key := range []string{"a", "b/c"} {
		var list []any
		switch choice := random.IntN(5); {
		case choice == 0 || depth == 0:
		case choice == 1:
			object[key] = randomObject(random, depth-1, order)
		default:
			for _, i := range random.Perm(4)[:1+random.IntN(3)] {
				item := randomObject(random, depth-1, order)
				if choice == 2 {
					item["name"] = fmt.Sprint("item", i)
				}
				list = append(list, []any{item, item, i}[choice-2])
			}
			order(list)
			object[key] = list
		}
	}
	return object
}

func TestDiffProperties(t *testing.T) {
	generate := func(seed uint64, order func([]any)) []byte {
		raw, err := json.Marshal(randomObject(rand.New(rand.NewPCG(seed, 0)), 2, order))
		if err != nil {
			t.Fatal(err)
		}
		return raw
	}
	keep := func([]any) {}
	for seed := range uint64(300) {
		a, b, reversed := generate(seed, keep), generate(seed+1, keep), generate(seed, slices.Reverse[[]any])

		var indented bytes.Buffer
		if err := json.Indent(&indented, a, "", " "); err != nil || len(Diff(a, indented.Bytes())) > 0 {
			t.Fatalf("seed %d: spacing made a difference (%v)", seed, err)
		}

		forth, back := Diff(a, b), Diff(b, a)
		for i := range back {
			back[i].Before, back[i].After = back[i].After, back[i].Before
		}
		if !reflect.DeepEqual(forth, back) || (len(forth) == 0) != bytes.Equal(a, b) {
			t.Fatalf("seed %d: the diffs of %s and %s are not each other's mirror, or miss a change", seed, a, b)
		}

		order := Diff(a, reversed)
		if (len(order) == 0) != bytes.Equal(a, reversed) || slices.ContainsFunc(order, func(d FieldChange) bool { return !d.Reordered }) {
			t.Fatalf("seed %d: %s and %s differ in order only, but got %+v", seed, a, reversed, order)
		}
	}
}
