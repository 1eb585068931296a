package judge_test

import (
	"testing"
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

func (s *script) flapLabel(writer string, ref recording.Ref, key string) {
	s.toggle(writer, ref, label(key, "1"), label(key, nil))
}

func TestFlap(t *testing.T) {
	stepsToggle := func(s *script, there, back object) {
		s.step("patch", func() { s.put(user, template, there) })
		s.joined("patch", func() { s.put(user, template, back) })
	}
	runCases(t, []ruleCase{
		{"a label comes and goes twice", func(s *script) {
			s.flapLabel(karmada, service, "x")
			s.flapLabel(karmada, service, "x")
		}, []string{"flap member1/Service x2"}},
		{"A, B, C", func(s *script) { s.toggle(karmada, service, port(81), port(82)) }, nil},
		{"A, B, C, A", func(s *script) { s.toggle(karmada, service, port(81), port(82), port(80)) }, []string{"flap member1/Service x1"}},
		{"status", func(s *script) { s.toggle(kube, podA, podReady(false), podReady(true)) }, nil},
		{"a taint that follows a condition", func(s *script) {
			taints := func(list ...object) object { return object{"spec": object{"taints": list}} }
			s.toggle(karmada, cluster, taints(object{"key": "cluster.karmada.io/not-ready", "effect": "NoSchedule"}), taints())
		}, nil},
		{"scaling, with no scenario", func(s *script) {
			s.header().WindowSeconds = 60
			replicas := func(n int) object { return object{"spec": object{"replicas": n}} }
			s.toggle(karmada, ref("member1", "apps", "Deployment", "web"), replicas(2), replicas(6), replicas(2))
		}, nil},
		{"the list of a slice's annotations", func(s *script) {
			const list = "resourcetemplate.karmada.io/managed-annotations"
			s.toggle(karmada, dispatched, annotation(list, "endpoints.kubernetes.io/last-change-trigger-time"), annotation(list, nil))
		}, nil},
		{"across stretches", func(s *script) {
			s.step("patch", func() { s.put(karmada, service, port(81)) })
			s.step("patch", func() { s.put(karmada, service, port(80)) })
		}, nil},
		{"Karmada undoes a step's write in a member", func(s *script) {
			s.step("patch", func() {
				s.put(user, service, label("x", "1"))
				s.put(karmada, service, label("x", nil))
				s.flapLabel(kube, endpoints, "x")
			})
		}, nil},
		{"copies follow the template late", func(s *script) {
			stepsToggle(s, label("x", "1"), label("x", nil))
			s.toggle(karmada, carrier, manifest(service, merge(port(80), label("x", "1"))), manifest(service, port(80)))
			s.flapLabel(karmada, service, "x")
			s.flapLabel(kube, endpoints, "x")
			s.flapLabel(kube, ownSlice, "x")
		}, nil},
		{"which excuses no other label", func(s *script) {
			stepsToggle(s, label("x", "1"), label("x", nil))
			s.flapLabel(karmada, service, "y")
		}, []string{"flap member1/Service x1"}},
		{"and no second round", func(s *script) {
			stepsToggle(s, label("x", "1"), label("x", nil))
			s.flapLabel(karmada, service, "x")
			s.flapLabel(karmada, service, "x")
		}, []string{"flap member1/Service x1"}},
		{"a port reaches a dispatched slice", func(s *script) {
			stepsToggle(s, port(81), port(80))
			s.toggle(karmada, dispatched, object{"ports": []object{{"name": "http", "port": 81}}}, dispatchedSlice("a", "b"))
		}, nil},
		{"replaces do not excuse Karmada's labels", func(s *script) {
			s.step("replace", s.replaceTemplate)
			s.joined("replace", s.replaceTemplate)
			s.flapLabel(karmada, service, "multiclusterservice.karmada.io/permanent-id")
		}, []string{"flap member1/Service x1"}},
		{"an endpoint of a ready pod", func(s *script) {
			s.toggle(kube, endpoints, subsets("a"), subsets("a", "b"))
		}, []string{"flap member1/Endpoints x1"}},
		{"an endpoint of a pod that was not ready", func(s *script) {
			s.toggle(user, podB, podReady(false), podReady(true))
			s.toggle(kube, endpoints, subsets("a"), subsets("a", "b"))
			s.toggle(karmada, dispatched, dispatchedSlice("a"), dispatchedSlice("a", "b"))
		}, nil},
		{"an endpoint of a passing pod", func(s *script) {
			s.toggle(kube, ownSlice, nativeSlice("a", "b", "c"), nativeSlice("a", "b"))
		}, nil},
		{"an address with no pod", func(s *script) {
			manual := ref("member1", "", "Endpoints", "manual")
			at := func(ip string) object {
				return object{"subsets": []object{{"addresses": []object{{"ip": ip}}, "ports": []object{{"port": 80}}}}}
			}
			s.toggle(karmada, manual, at("10.0.0.1"), at("10.0.0.2"), at("10.0.0.1"))
		}, []string{"flap member1/Endpoints x1"}},
	})
}

func TestReorder(t *testing.T) {
	runCases(t, []ruleCase{
		{"only the order", func(s *script) {
			s.put(karmada, binding, clusterNames("member2", "member1"))
			s.put(karmada, binding, clusterNames("member1", "member2"))
		}, []string{"reorder karmada/ResourceBinding x2"}},
		{"more than the order", func(s *script) { s.put(kube, ownSlice, nativeSlice("b", "a", "c")) }, nil},
		{"endpoints", func(s *script) { s.put(karmada, dispatched, dispatchedSlice("b", "a")) }, []string{"reorder member2/EndpointSlice x1"}},
		{"a copy skips a state", func(s *script) {
			s.toggle(user, podA, podReady(false), podReady(true))
			s.toggle(kube, ownSlice, nativeSlice("b"), nativeSlice("b", "a"))
			s.put(karmada, dispatched, dispatchedSlice("b", "a"))
		}, nil},
		{"a step reordered the policy", func(s *script) {
			s.step("patch", func() {
				s.put(user, policy, clusterNames("member2", "member1"))
				s.put(karmada, binding, clusterNames("member2", "member1"))
			})
		}, nil},
	})
}

func TestFight(t *testing.T) {
	status := func(writers ...string) func(*script) {
		return func(s *script) {
			for i, writer := range writers {
				s.put(writer, service, object{"status": object{"turn": i % 2}})
			}
		}
	}
	runCases(t, []ruleCase{
		{"each undid the other twice", status("a", "b", "a", "b", "a", "b"), []string{"fight member1/Service x1"}},
		{"one undid the other only once", status("a", "b", "a", "b", "a"), nil},
		{"one writer", status("a", "a", "a", "a", "a", "a"), nil},
		{"against a step", status("a", user, "a", user, "a", user, "a"), nil},
	})
}

func TestLoop(t *testing.T) {
	unrest := func(inferred bool, each func(s *script, second int)) func(*script) {
		return func(s *script) {
			since := s.now
			for second := range 60 {
				each(s, second)
				s.wait(time.Second)
			}
			s.add(recording.Entry{Unrest: &recording.Unrest{Since: since, Time: s.now, Inferred: inferred}})
		}
	}
	count := func(s *script, second int) { s.put(karmada, service, annotation("n", second)) }
	runCases(t, []ruleCase{
		{"kept changing", unrest(false, count), []string{"loop member1/Service x60"}},
		{"faster than is remembered", unrest(false, func(s *script, second int) {
			for i := range 30 {
				count(s, 30*second+i)
			}
		}), []string{"loop member1/Service x1800"}},
		{"stopped halfway", unrest(false, func(s *script, second int) { count(s, min(second, 30)) }), nil},
		{"came last in a backlog", unrest(false, func(s *script, second int) { count(s, max(second, 50)) }), nil},
		{"a long rollout, where nothing waited", unrest(true, func(s *script, second int) {
			s.put(kube, ownSlice, nativeSlice("a", "b", time.Duration(second).String()))
		}), nil},
		{"a fast loop between status reports, where nothing waited", unrest(true, func(s *script, second int) {
			deployment := ref("member1", "apps", "Deployment", "web")
			for i := range 4 {
				s.put(karmada, deployment, annotation("n", 4*second+i))
				s.wait(100 * time.Millisecond)
				s.put(kube, deployment, object{"status": object{"observedGeneration": 4*second + i}})
				s.wait(100 * time.Millisecond)
			}
		}), []string{"loop member1/Deployment x32"}},
		{"rest came in the end", func(s *script) {
			for second := range 60 {
				count(s, second)
				s.wait(time.Second)
			}
		}, nil},
	})
}

func TestReschedule(t *testing.T) {
	generation := func(n int) object { return object{"metadata": object{"generation": n}} }
	observed := func(n int) object { return object{"status": object{"schedulerObservedGeneration": n}} }
	stamped := func(at string) object { return object{"status": object{"lastScheduledTime": at}} }
	// The scheduler notes the placement, then the generation that it saw, then its own.
	schedule := func(s *script, result object) {
		s.put(scheduler, binding, merge(merge(result, generation(3)), annotation("policy.karmada.io/applied-placement", "new")))
		s.toggle(scheduler, binding, observed(2), observed(3))
	}
	runCases(t, []ruleCase{
		{"the same result, counted once", func(s *script) { schedule(s, nil) }, []string{"reschedule karmada/ResourceBinding x1"}},
		{"only the time", func(s *script) { s.toggle(scheduler, binding, stamped("1"), stamped("2")) }, []string{"reschedule karmada/ResourceBinding x2"}},
		{"another result", func(s *script) { schedule(s, placedOn("member2")) }, nil},
		{"a step changed the workload", func(s *script) {
			s.step("patch", func() { s.put(user, template, port(81)); schedule(s, nil) })
		}, nil},
		{"a step changed the policy", func(s *script) {
			s.step("patch", func() { s.put(user, policy, clusterNames("member1")); schedule(s, nil) })
		}, nil},
		{"a divided workload's generation is only noted", func(s *script) {
			s.put(karmada, binding, merge(generation(2), object{"spec": object{
				"replicas": 2, "placement": object{"replicaScheduling": object{"replicaSchedulingType": "Divided"}},
			}}))
			s.put(scheduler, binding, observed(2))
		}, nil},
	})
}

func TestRejected(t *testing.T) {
	runCases(t, []ruleCase{
		{"again and again", func(s *script) { s.refuse(karmada, service, 422, 6) }, []string{"rejected member1/Service x6"}},
		{"in two stretches", func(s *script) {
			s.step("patch", func() { s.refuse(karmada, service, 422, 6) })
			s.step("patch", func() { s.refuse(karmada, service, 422, 5) })
		}, []string{"rejected member1/Service x11"}},
		{"twice", func(s *script) { s.refuse(karmada, service, 422, 2) }, nil},
		{"conflicts, misses and steps", func(s *script) {
			s.refuse(karmada, service, 409, 20)
			s.refuse(karmada, service, 404, 20)
			s.refuse(user, service, 422, 20)
		}, nil},
		{"a few, then success", func(s *script) { s.refuse(karmada, service, 500, 6); s.put(karmada, service, port(81)) }, nil},
		{"many, then success", func(s *script) {
			s.refuse(karmada, service, 500, 20)
			s.put(karmada, service, port(81))
		}, []string{"rejected member1/Service x20"}},
	})
}

func TestChange(t *testing.T) {
	inQuiet := func(allow []recording.Allow, body func(*script)) func(*script) {
		return func(s *script) { s.quiet(allow, func() { body(s) }) }
	}
	relabel := func(s *script) { s.put(karmada, service, label("example.com/x", "1")) }
	changed := []string{"change member1/Service x1"}
	runCases(t, []ruleCase{
		{"in scope", inQuiet(nil, relabel), changed},
		{"status", inQuiet(nil, func(s *script) { s.put(kube, service, object{"status": object{"x": 1}}) }), changed},
		{"by a step", inQuiet(nil, func(s *script) { s.put(user, service, port(81)) }), nil},
		{"out of scope", inQuiet(nil, func(s *script) { s.put(karmada, template, port(81)) }), nil},
		{"only the version", inQuiet(nil, func(s *script) { s.put(karmada, service, object{"metadata": object{"resourceVersion": "9"}}) }), nil},
		{"after the step", func(s *script) { s.quiet(nil, nil); relabel(s) }, nil},
		{"allowed by field", inQuiet([]recording.Allow{{Kind: "Service", Field: "/metadata/labels"}}, relabel), nil},
		{"allowed by a label's prefix", inQuiet([]recording.Allow{{Field: "/metadata/labels/example.com"}}, relabel), nil},
		{"allowed by the Service's name", inQuiet([]recording.Allow{{Name: "web"}}, func(s *script) { s.put(kube, ownSlice, label("x", "1")) }), nil},
		{"allowed in part", inQuiet([]recording.Allow{{Field: "/metadata"}}, func(s *script) { s.put(karmada, service, merge(port(81), label("x", "1"))) }), changed},
		{"something else allowed", inQuiet([]recording.Allow{{Rule: "flap"}, {Kind: "karmada/Service"}, {Name: "db"}, {Field: "/meta"}}, relabel), changed},
	})
}
