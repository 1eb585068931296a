package judge_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

func allRemade(times int) []string {
	return []string{
		fmt.Sprint("flap karmada/ResourceBinding x", times),
		fmt.Sprint("outage member1/Service x", times),
		fmt.Sprint("recreate karmada/Work x", times),
		fmt.Sprint("recreate member1/EndpointSlice x", times),
		fmt.Sprint("recreate member1/Endpoints x", times),
		fmt.Sprint("recreate member1/Service x", times),
	}
}

func TestRecreate(t *testing.T) {
	placement := func(names ...string) object { return clusterNames(names...) }
	runCases(t, []ruleCase{
		{"by a controller", func(s *script) { s.remake(karmada, service) }, []string{"recreate member1/Service x1"}},
		{"across stretches", func(s *script) {
			s.step("patch", func() { s.remove(karmada, service) })
			s.step("patch", func() { s.put(karmada, service, port(80)) })
		}, nil},
		{"after the window", func(s *script) {
			s.header().WindowSeconds = 60
			s.remove(karmada, service)
			s.wait(2 * time.Minute)
			s.put(karmada, service, port(80))
		}, nil},
		{"setting up excuses nothing later, with no scenario", func(s *script) {
			s.header().WindowSeconds = 60
			db := ref("member1", "", "Service", "db")
			s.joined("write", func() { s.put(user, ref("karmada", "", "Service", "db"), port(80)) })
			s.joined("write", func() { s.put(user, ref("karmada", mcs.Group, mcs.Kind, "db"), nil) })
			s.put(karmada, db, port(80))
			s.remake(karmada, db)
		}, []string{"recreate member1/Service x1"}},
		{"a step's delete excuses one", func(s *script) {
			s.step("delete", func() {
				s.put(karmada, service, s.remove(user, service))
				s.remake(kube, endpoints)
			})
		}, nil},
		{"but not a second", func(s *script) {
			s.step("delete", func() {
				s.put(karmada, service, s.remove(user, service))
				s.remake(karmada, service)
			})
		}, []string{"recreate member1/Service x1"}},
		{"nor one that came before", func(s *script) {
			s.step("delete", func() {
				s.remove(karmada, service)
				s.remove(user, carrier)
				s.put(karmada, service, port(80))
			})
		}, []string{"recreate member1/Service x1"}},
		{"a step deletes the template and applies it again", func(s *script) {
			s.step("delete", func() { s.remove(user, template) })
			s.joined("apply", func() { s.put(user, template, port(80)) })
			s.withdraw()()
		}, nil},
		{"a step deletes the member's namespace", func(s *script) {
			s.step("delete", func() {
				s.put(user, recording.Ref{Cluster: "member1", Kind: "Namespace", Name: "shop"}, object{"metadata": object{"deletionTimestamp": "now"}})
				s.entries[len(s.entries)-1].Change.Verb = recording.Update
				s.remake(kube, service)
			})
		}, nil},
		{"twenty replaces in one stretch", func(s *script) {
			s.step("repeat", func() {
				for range 20 {
					s.joined("replace", func() { s.replaceTemplate(); s.withdraw()() })
				}
			})
		}, allRemade(20)},
		{"twenty replaces, each a stretch", func(s *script) {
			for range 20 {
				s.step("replace", func() { s.replaceTemplate(); s.withdraw()() })
			}
		}, allRemade(20)},
		{"replaces that also change a label", func(s *script) {
			s.step("repeat", func() {
				for round := range 3 {
					s.joined("replace", func() { s.put(user, template, label("round", round)); s.withdraw()() })
				}
			})
		}, allRemade(3)},
		{"a label that a policy selects by", func(s *script) {
			s.put("", policy, object{"spec": object{"resourceSelectors": []object{{"kind": "Service", "labelSelector": object{"matchLabels": object{"tier": "a"}}}}}})
			s.step("patch", func() { s.put(user, template, label("tier", "b")) })
			s.joined("patch", func() { s.put(user, template, label("tier", "a")) })
			s.withdraw()()
		}, nil},
		{"placement narrowed, then widened", func(s *script) {
			s.step("patch", func() { s.put(user, policy, placement("member2")) })
			restore := s.withdraw()
			s.joined("patch", func() { s.put(user, policy, placement("member1", "member2")) })
			restore()
		}, nil},
		{"placement changed once", func(s *script) {
			s.step("patch", func() { s.put(user, policy, placement("member1")); s.withdraw()() })
		}, allRemade(1)},
		{"one step writes a policy and a MultiClusterService", func(s *script) {
			s.step("apply", func() {
				s.put(user, policy, placement("member1"))
				s.put(user, mcs, object{"spec": object{"ports": 1}})
				s.withdraw()()
			})
		}, allRemade(1)},
		{"another workload's policy", func(s *script) {
			other := ref("karmada", policy.Group, policy.Kind, "other")
			s.step("apply", func() {
				s.put(user, other, object{"spec": object{"resourceSelectors": []object{{"kind": "Service", "name": "db"}}}})
			})
			s.joined("delete", func() { s.remove(user, other) })
			s.withdraw()()
		}, allRemade(1)},
		{"a stir excuses nothing", func(s *script) {
			s.step("stir", func() {
				s.toggle(user, policy, placement("member2"), placement("member1"))
				s.withdraw()()
			})
		}, allRemade(1)},
		{"annotating a Cluster excuses nothing", func(s *script) {
			s.step("script", func() {
				s.toggle(user, cluster, annotation("n", 1), annotation("n", 2))
				s.withdraw()()
			})
		}, allRemade(1)},
		{"unjoin, then join", func(s *script) {
			s.step("unjoin member1", nil)
			restore := s.withdraw()
			s.joined("join member1", nil)
			restore()
		}, nil},
		{"a MultiClusterService deleted, then applied", func(s *script) {
			s.step("delete", func() { s.remove(user, mcs) })
			s.joined("apply", func() { s.put(user, mcs, nil) })
			s.remake(karmada, dispatched)
		}, nil},
		{"which does not excuse the member's own slice", func(s *script) {
			s.step("delete", func() { s.remove(user, mcs) })
			s.joined("apply", func() { s.put(user, mcs, nil) })
			s.put(kube, slice("member1", "web-b"), s.remove(karmada, ownSlice))
		}, []string{"outage member1/Service x1", "recreate member1/EndpointSlice x1"}},
		{"a slice added before another is deleted", func(s *script) {
			s.put(kube, slice("member1", "web-b"), nativeSlice("a", "b"))
			s.remove(kube, ownSlice)
			s.put(kube, slice("member1", "web-c"), nativeSlice())
		}, nil},
		{"a dispatched slice follows such a swap out of order", func(s *script) {
			s.put(kube, slice("member1", "web-b"), nativeSlice("c"))
			s.remove(kube, ownSlice)
			s.remove(karmada, dispatched)
			s.put(karmada, slice("member2", "member1-web-b"), dispatchedSlice("c"))
		}, nil},
		{"a slice from another provider", func(s *script) {
			s.remove(karmada, dispatched)
			s.put(karmada, slice("member2", "member3-web-a"), merge(dispatchedSlice(), annotation("endpointslice.karmada.io/provision-cluster", "member3")))
		}, nil},
		{"a stale cache revives a deleted Service's Endpoints", func(s *script) {
			s.remove(karmada, service)
			s.remake(kube, endpoints)
			s.remove(kube, endpoints)
		}, nil},
		{"a workload's pod", func(s *script) {
			s.put("", podA, object{"metadata": object{"ownerReferences": []object{{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db"}}}})
			s.remake(kube, podA)
		}, nil},
	})
}

func TestOutage(t *testing.T) {
	empty := func(s *script) { s.toggle(kube, ownSlice, nativeSlice(), nativeSlice("a", "b")) }
	runCases(t, []ruleCase{
		{"pods stayed ready", empty, []string{"outage member1/Service x1"}},
		{"in a consumer", func(s *script) {
			s.toggle(karmada, dispatched, dispatchedSlice(), dispatchedSlice("a"))
		}, []string{"outage member2/Service x1"}},
		{"pods were not ready, and endpoints follow late", func(s *script) {
			s.toggle(user, podA, podReady(false), podReady(true))
			s.toggle(user, podB, podReady(false), podReady(true))
			empty(s)
		}, nil},
		{"scaled to none and back", func(s *script) {
			s.remove(kube, podA)
			s.remove(kube, podB)
			s.put(kube, ownSlice, nativeSlice())
			s.put(kube, ref("member1", "", "Pod", "c"), podReady(true))
			s.put(kube, ownSlice, nativeSlice("c"))
		}, nil},
		{"a step deleted their Node and made it again", func(s *script) {
			s.step("script", func() { s.remake(user, node); empty(s) })
		}, nil},
		{"a peer's endpoints remained", func(s *script) {
			s.put("", slice("member1", "member2-web"), merge(dispatchedSlice("x"), annotation("endpointslice.karmada.io/provision-cluster", "member2")))
			empty(s)
		}, nil},
		{"steps changed the selector and changed it back", func(s *script) {
			s.step("patch", func() { s.put(user, template, object{"spec": object{"selector": "none"}}) })
			s.joined("patch", func() { s.put(user, template, object{"spec": object{"selector": nil}}) })
			empty(s)
		}, nil},
		{"with Endpoints and no slices", func(s *script) {
			other := ref("member1", "", "Endpoints", "old")
			s.put("", other, subsets("a"))
			s.toggle(kube, other, subsets(), subsets("a"))
		}, []string{"outage member1/Service x1"}},
	})
}
