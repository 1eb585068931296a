package judge_test

import (
	"compress/gzip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

// load reads a recording of a built-in scenario on the real programs. Unrelated kinds, attempts and
// the later rounds of long stirs were cut from these.
func load(t *testing.T, name string) []recording.Entry {
	t.Helper()
	file, err := os.Open("testdata/" + name + ".jsonl.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var entries []recording.Entry
	for entry, err := range recording.Read(text) {
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, entry)
	}
	return entries
}

func errorsIn(findings []judge.Finding) []string {
	return brief(slices.DeleteFunc(findings, func(f judge.Finding) bool { return f.Severity != judge.Error }))
}

func TestRealRelabellingLeadsBackToAClustersAnnotation(t *testing.T) {
	v := judged(load(t, "v1.9.0-bidirectional")).Verdict()
	if v.Status != judge.Known {
		t.Errorf("status = %s: %s", v.Status, v.Message)
	}
	for _, member := range []string{"member1", "member2"} {
		f := find(t, v.Findings, judge.Change, member, "Service")
		if !slices.Contains(f.Fields, "/metadata/labels/resourcebinding.karmada.io~1permanent-id") ||
			route(f) != "update Cluster, update ResourceBinding, update Work, update Service" ||
			!strings.HasPrefix(f.Trail[0].Fields[0], "/metadata/annotations/") {
			t.Error(f.Story())
		}
	}
}

func TestRealRecreateLeadsBackToTheReplace(t *testing.T) {
	entries := load(t, "v1.18.2-service-replaced")
	made := 0
	for _, entry := range entries {
		if c := entry.Change; c != nil && c.Cluster == "member2" && c.Kind == "Service" && c.Verb == recording.Create {
			made++
		}
	}
	findings := judged(entries).Findings()
	for _, kind := range []string{"Service", "Endpoints", "EndpointSlice"} {
		f := find(t, findings, judge.Recreate, "member2", kind)
		story := f.Story()
		for _, want := range []string{"update Service web, by the step", "/spec/clusters/member2 removed", "start to delete Work", "delete Service", "create " + kind} {
			if !strings.Contains(story, want) || f.Count != made-1 || !slices.Contains(f.Writers, karmada) && kind != "EndpointSlice" {
				t.Errorf("want %q, and %d times, in:\n%s", want, made-1, story)
			}
		}
	}
}

func TestRealDeletionOfAMultiClusterServiceTakesTheMembersOwnSlices(t *testing.T) {
	want := []string{"outage member1/Service x1", "outage member2/Service x1", "recreate member1/EndpointSlice x1", "recreate member2/EndpointSlice x1"}
	if got := errorsIn(judged(load(t, "v1.18.2-delete-keeps-local-endpoints")).Findings()); !slices.Equal(got, want) {
		t.Errorf("errors = %q, want %q", got, want)
	}
}

func TestRealOrdinaryOperationsGiveNoError(t *testing.T) {
	entries := load(t, "v1.18.2-ordinary-operations")
	oneStretch := slices.DeleteFunc(slices.Clone(entries), func(e recording.Entry) bool { return e.Stretch != nil })
	for name, entries := range map[string][]recording.Entry{"as recorded": entries, "as one stretch": oneStretch} {
		for _, f := range judged(entries).Findings() {
			// This release does reorder and reschedule bindings for no reason.
			if f.Kind != "ResourceBinding" || f.Rule != judge.Reorder && f.Rule != judge.Reschedule {
				t.Errorf("%s: %s", name, f.Story())
			}
		}
	}
}
