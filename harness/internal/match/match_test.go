package match

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fedrig/fedrig/internal/yamlfile"
)

func object(t *testing.T, text string) map[string]any {
	t.Helper()
	documents, err := yamlfile.Parse("test", []byte("{"+text+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return documents[0].Value().(map[string]any)
}

func TestMatches(t *testing.T) {
	const nested, larger = "c: [{name: a, p: [1]}]", "c: [{name: b, p: [1, 2]}, {name: a, p: [1, 2]}]"
	for _, c := range []struct {
		pattern, object, exact string
		want                   bool
	}{
		{"a: 1", "a: 1, b: 2", "", true},
		{"a: 1", "a: '1'", "", false},
		{"a: null", "a: 0", "", false},
		{"a: {b: null}", "", "", true},
		{"emptyDir: {}", "", "", false},
		{"a: []", "", "", true},
		{"a: []", "a: [1]", "", false},
		{"a: [1, 1]", "a: [1, 2]", "", false},
		{"a: [{}, {b: 1}]", "a: [{b: 1}, {b: 2}]", "", true},
		{"hard: {cpu: 1, pods: '2.0'}", "hard: {cpu: 1000m, pods: '2'}", "", true},
		{"hard: {cpu: 1}", "hard: {cpu: 1001m}", "", false},
		{"size: 1Gi", "size: 1024Mi", "", true},
		{"version: '1.0'", "version: '1'", "", false},
		{"name: '01'", "name: '1'", "", false},
		{"labels: {cpu: '1'}", "labels: {cpu: 1000m}", "", false},
		{"cpu: '1e-999999999'", "cpu: '1'", "", false},
		{nested, larger, "", true},
		{nested, larger, "/c", false},
		{nested, larger, "/c/a/p", false},
		{nested, larger, "/c/0/p", false},
		{nested, larger, "/c/*/p", false},
		{nested, larger, "/c/p", false},
		{nested, larger, "/c/b/p", true},
		{nested, "c: [{name: a, p: [1], more: 1}]", "/c", true},
		{"s: {l: [1]}", "s: {l: [1, 2]}", "/s", false},
		{"s: {l: [1]}", "s: {l: [1], more: 1}", "/s", true},
		{"a/b: {c: d}", "a/b: {c: d, e: f}", "/a~1b", false},
	} {
		if got := Matches(object(t, c.pattern), object(t, c.object), strings.Fields(c.exact)); got != c.want {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}

func randomMap(r *rand.Rand, depth int) map[string]any {
	fields := map[string]any{}
	for range r.IntN(3) {
		key := string(rune('a' + r.IntN(2)))
		fields[key] = int64(r.IntN(2))
		if depth > 0 && r.IntN(2) == 0 {
			fields[key] = randomList(r, depth-1)
		}
	}
	return fields
}

func randomList(r *rand.Rand, depth int) []any {
	items := make([]any, 1+r.IntN(4))
	for i := range items {
		items[i] = randomMap(r, depth)
	}
	return items
}

// loosen drops fields and items, and shuffles lists.
func loosen(r *rand.Rand, value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for _, key := range []string{"a", "b"} {
			if value[key] != nil && r.IntN(4) > 0 {
				fields[key] = loosen(r, value[key])
			}
		}
		return fields
	case []any:
		var items []any
		for _, i := range r.Perm(len(value))[:1+r.IntN(len(value))] {
			items = append(items, loosen(r, value[i]))
		}
		return items
	}
	return value
}

func TestProperties(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var someOrderFits func(items, elements []any) bool
	someOrderFits = func(items, elements []any) bool {
		for j := 0; len(items) > 0 && j < len(elements); j++ {
			if matches(items[0], elements[j], place{}) && someOrderFits(items[1:], slices.Concat(elements[:j], elements[j+1:])) {
				return true
			}
		}
		return len(items) == 0
	}
	for range 3000 {
		whole, other := randomMap(r, 3), randomMap(r, 3)
		if part := loosen(r, whole).(map[string]any); !Matches(part, whole, nil) || !Matches(whole, whole, []string{"/"}) {
			t.Fatalf("%v does not match itself or its part %v", whole, part)
		}
		if said := Nearest(other, []map[string]any{whole}, nil); strings.HasSuffix(said, "matches") != Matches(other, whole, nil) {
			t.Fatalf("for %v against %v, Nearest says %s", other, whole, said)
		}
		if items, elements := randomList(r, 0), randomList(r, 0); matches(items, elements, place{}) != someOrderFits(items, elements) {
			t.Fatalf("%v against %v differs from trying every order", items, elements)
		}
	}
}

func TestNearest(t *testing.T) {
	got := Nearest(object(t, "spec: {clusters: [{name: m1, replicas: 2}], paused: null}"), []map[string]any{
		object(t, "kind: B, metadata: {name: far}, spec: {clusters: [{name: m3, replicas: 2}]}"),
		object(t, "kind: B, metadata: {name: near, namespace: ns}, spec: {paused: true, clusters: [{name: m2, replicas: 2}, {name: m1, replicas: 1}]}"),
	}, []string{"/spec/clusters"})
	want := `the nearest of 2, B ns/near, differs:
  /spec/clusters/m1/replicas: want 2, found 1
  /spec/clusters: also has the item "m2"
  /spec/paused: want nothing, found true`
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestNearestHidesSecrets(t *testing.T) {
	const secret = "kind: Secret, data: {k: hunter2}"
	for pattern, found := range map[string]string{
		"kind: Secret, data: {k: hunter3}, stringData: {k: hunter4}": secret,
		"data: null":                        secret,
		"manifests: [{data: {k: hunter3}}]": "manifests: [{" + secret + "}]",
		"manifests: []":                     "manifests: [{" + secret + "}]",
		"annotations: {kubectl.kubernetes.io/last-applied-configuration: null}": "annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}",
	} {
		if got := Nearest(object(t, pattern), []map[string]any{object(t, found)}, nil); strings.Contains(got, "hunter") || !strings.Contains(got, "differs") {
			t.Errorf("%s gave %s", pattern, got)
		}
	}
}

func TestCondition(t *testing.T) {
	objects := []map[string]any{object(t, "replicas: 2")}
	cond, err := Condition("clusters.a[0].replicas == 2 && size(objects) == 1 && !has(saved.b)")
	if err != nil {
		t.Fatal(err)
	}
	clusters := map[string][]map[string]any{"a": objects}
	if holds, err := cond.Holds(objects, clusters, nil); !holds || err != nil {
		t.Errorf("got %v, %v", holds, err)
	}
	if holds, err := cond.Holds(nil, clusters, nil); holds || err != nil {
		t.Errorf("with no objects got %v, %v", holds, err)
	}
	if _, err := cond.Holds(objects, nil, nil); err == nil {
		t.Error("a missing cluster gave no error")
	}
}
