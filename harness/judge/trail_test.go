package judge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

func find(t *testing.T, findings []judge.Finding, rule judge.Rule, cluster, kind string) judge.Finding {
	t.Helper()
	i := slices.IndexFunc(findings, func(f judge.Finding) bool { return f.Rule == rule && f.Cluster == cluster && f.Kind == kind })
	if i < 0 {
		t.Fatalf("no %s of a %s in %s among %q", rule, kind, cluster, brief(findings))
	}
	return findings[i]
}

func route(f judge.Finding) string {
	var links []string
	for _, link := range f.Trail {
		links = append(links, link.Verb+" "+link.Kind)
	}
	return strings.Join(links, ", ")
}

func TestTrails(t *testing.T) {
	for _, c := range []struct {
		name string
		play func(*script)
		rule judge.Rule
		of   recording.Ref
		want string
	}{
		{"to a Cluster's annotation, past a Node", func(s *script) {
			s.quiet(nil, func() {
				s.put(user, cluster, annotation("stir", 1))
				s.put(user, node, label("stir", 1))
				s.put(karmada, binding, label("id", "1"))
				s.put(karmada, carrier, manifest(service, merge(port(80), label("id", "1"))))
				s.put(user, cluster, annotation("stir", 2))
				s.put(karmada, service, label("id", "1"))
				s.put(kube, endpoints, label("id", "1"))
			})
		}, judge.Change, endpoints, "update Cluster, update ResourceBinding, update Work, update Service, update Endpoints"},
		{"to a replace", func(s *script) {
			s.step("replace", func() { s.replaceTemplate(); s.withdraw()() })
		}, judge.Recreate, service,
			"update Service, update Service, update ResourceBinding, update Work, delete Service, update ResourceBinding, create Work, create Service"},
		{"to the provider's pod", func(s *script) {
			s.quiet(nil, func() {
				s.put(user, podB, podReady(false))
				s.put(kube, ownSlice, nativeSlice("a"))
				s.put(karmada, collectedWork, manifest(ownSlice, nativeSlice("a")))
				s.put(karmada, dispatchedWork, manifest(dispatched, dispatchedSlice("a")))
				s.put(karmada, dispatched, dispatchedSlice("a"))
			})
		}, judge.Change, dispatched, "update Pod, update EndpointSlice, update Work, update Work, update EndpointSlice"},
		{"to a restart", func(s *script) {
			s.step("restart "+karmada, func() { s.remake(karmada, service) })
		}, judge.Recreate, service, "restart Component, delete Service, create Service"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newFederation()
			c.play(s)
			if got := route(find(t, s.verdict().Findings, c.rule, c.of.Cluster, c.of.Kind)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestStory(t *testing.T) {
	s := newFederation()
	s.step("patch", func() {
		s.put(user, template, port(81))
		s.put(karmada, binding, label("x", "1"))
		s.put(karmada, carrier, manifest(service, port(81)))
		s.put(karmada, service, port(81))
		s.put("rogue\x1b[2J\n", service, port(80))
	})
	want := `flap (error): Service shop/web in member1 changed and changed back, and no step did that: /spec/ports/http/port
  It happened once, in "patch". Written by karmada-controller-manager, rogue\x1b[2J\n.
  What led to it:
    +0.000s  karmada  update Service web, by the step "patch": /spec/ports/http/port
    +0.010s  karmada  update ResourceBinding web-service, by karmada-controller-manager: /metadata/labels/x added
    +0.020s  karmada  update Work karmada-es-member1/web-1, by karmada-controller-manager: /spec/workload/manifests/0/spec/ports/http/port
    +0.030s  member1  update Service web, by karmada-controller-manager: /spec/ports/http/port
    +0.040s  member1  update Service web, by rogue\x1b[2J\n: /spec/ports/http/port`
	if got := s.verdict().Findings[0].Story(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
