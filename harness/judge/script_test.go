package judge_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

const (
	user      = "user"
	karmada   = "karmada-controller-manager"
	scheduler = "karmada-scheduler"
	kube      = "kube-controller-manager"
)

type object = map[string]any

// script writes a recording the way a test tells it: a change every 10 ms.
type script struct {
	entries []recording.Entry
	now     time.Time
	seq     int64
	lastID  int
	open    []int
	states  map[recording.Ref]object
	uids    map[recording.Ref]string
}

func newScript() *script {
	s := &script{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), states: map[recording.Ref]object{}, uids: map[recording.Ref]string{}}
	s.add(recording.Entry{Header: &recording.Header{Name: "test", Time: s.now}})
	return s
}

func (s *script) header() *recording.Header   { return s.entries[0].Header }
func (s *script) add(entry recording.Entry)   { s.entries = append(s.entries, entry) }
func (s *script) wait(duration time.Duration) { s.now = s.now.Add(duration) }

// step runs a step that opens a stretch.
func (s *script) step(verb string, body func()) { s.block(verb, &recording.Stretch{}, body) }

// joined runs a step that opens none.
func (s *script) joined(verb string, body func()) { s.block(verb, nil, body) }

func (s *script) quiet(allow []recording.Allow, body func()) {
	scope := recording.Scope{Kinds: recording.DefaultKinds()}
	s.block("quiet", &recording.Stretch{Quiet: &recording.Quiet{Scope: scope, Allow: allow}}, body)
}

// block names the step by its verb, which may be followed by a target.
func (s *script) block(name string, stretch *recording.Stretch, body func()) {
	s.lastID++
	verb, target, _ := strings.Cut(name, " ")
	step := &recording.Step{ID: s.lastID, Name: name, Verb: verb, Target: target, Time: s.now}
	if len(s.open) > 0 {
		step.Parent = s.open[len(s.open)-1]
	}
	s.add(recording.Entry{Step: step})
	if stretch != nil {
		stretch.Step, stretch.Time = step.ID, s.now
		s.add(recording.Entry{Stretch: stretch})
	}
	s.open = append(s.open, step.ID)
	if body != nil {
		body()
	}
	s.open = s.open[:len(s.open)-1]
	s.add(recording.Entry{StepEnd: &recording.StepEnd{ID: step.ID, Time: s.now}})
}

// put merges a patch into the object, or makes it. With no writer it gives the state at the start.
func (s *script) put(writer string, ref recording.Ref, patch object) {
	verb := recording.Update
	if s.states[ref] == nil {
		verb, s.uids[ref] = recording.Create, fmt.Sprint("uid-", s.seq)
	}
	if writer == "" {
		verb = recording.Existing
	}
	s.states[ref] = merge(s.states[ref], patch)
	s.change(verb, writer, ref)
}

func (s *script) remove(writer string, ref recording.Ref) object {
	s.change(recording.Delete, writer, ref)
	state := s.states[ref]
	delete(s.states, ref)
	return state
}

func (s *script) remake(writer string, ref recording.Ref) { s.put(writer, ref, s.remove(writer, ref)) }

// toggle applies each patch in turn.
func (s *script) toggle(writer string, ref recording.Ref, patches ...object) {
	for _, patch := range patches {
		s.put(writer, ref, patch)
	}
}

func (s *script) change(verb recording.Verb, writer string, ref recording.Ref) {
	s.seq++
	s.wait(10 * time.Millisecond)
	raw, err := json.Marshal(s.states[ref])
	if err != nil {
		panic(err)
	}
	s.add(recording.Entry{Change: &recording.Change{
		Ref: ref, Seq: s.seq, Time: s.now, Verb: verb, UID: s.uids[ref], Writer: writer, ByStep: writer == user, Object: raw,
	}})
}

func (s *script) refuse(writer string, ref recording.Ref, code, times int) {
	for range times {
		s.add(recording.Entry{Attempt: &recording.Attempt{Ref: ref, Time: s.now, Verb: "update", Writer: writer, ByStep: writer == user, Code: code}})
	}
}

func merge(into, patch object) object {
	merged := object{}
	maps.Copy(merged, into)
	for key, value := range patch {
		if inner, ok := value.(object); ok {
			existing, _ := merged[key].(object)
			merged[key] = merge(existing, inner)
		} else if merged[key] = value; value == nil {
			delete(merged, key)
		}
	}
	return merged
}

func judged(entries []recording.Entry) *judge.Judge {
	j := judge.New()
	for _, entry := range entries {
		j.Add(entry)
	}
	return j
}

func (s *script) verdict() judge.Verdict {
	return judged(append(slices.Clip(s.entries), recording.Entry{End: &recording.End{Time: s.now}})).Verdict()
}

// brief spells findings as "rule cluster/Kind xCount", sorted.
func brief(findings []judge.Finding) []string {
	var briefs []string
	for _, f := range findings {
		briefs = append(briefs, fmt.Sprintf("%s %s/%s x%d", f.Rule, f.Cluster, f.Kind, f.Count))
	}
	slices.Sort(briefs)
	return briefs
}

type ruleCase struct {
	name string
	play func(s *script)
	want []string
}

// runCases plays each case on the federation of newFederation.
func runCases(t *testing.T, cases []ruleCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			s := newFederation()
			c.play(s)
			if got := brief(s.verdict().Findings); !slices.Equal(got, c.want) {
				t.Errorf("findings = %q, want %q", got, c.want)
			}
		})
	}
}

func ref(cluster, group, kind, name string) recording.Ref {
	return recording.Ref{Cluster: cluster, Group: group, Kind: kind, Namespace: "shop", Name: name}
}

func slice(cluster, name string) recording.Ref {
	return ref(cluster, "discovery.k8s.io", "EndpointSlice", name)
}

func work(member, name string) recording.Ref {
	return recording.Ref{Cluster: "karmada", Group: "work.karmada.io", Kind: "Work", Namespace: "karmada-es-" + member, Name: name}
}

var (
	cluster   = recording.Ref{Cluster: "karmada", Group: "cluster.karmada.io", Kind: "Cluster", Name: "member1"}
	node      = recording.Ref{Cluster: "member1", Kind: "Node", Name: "node-0"}
	template  = ref("karmada", "", "Service", "web")
	policy    = ref("karmada", "policy.karmada.io", "PropagationPolicy", "place")
	mcs       = ref("karmada", "networking.karmada.io", "MultiClusterService", "web")
	binding   = ref("karmada", "work.karmada.io", "ResourceBinding", "web-service")
	carrier   = work("member1", "web-1")
	service   = ref("member1", "", "Service", "web")
	endpoints = ref("member1", "", "Endpoints", "web")
	ownSlice  = slice("member1", "web-a")
	podA      = ref("member1", "", "Pod", "a")
	podB      = ref("member1", "", "Pod", "b")

	collectedWork  = work("member1", "web-a-1")
	dispatchedWork = work("member2", "web-a-1")
	dispatched     = slice("member2", "member1-web-a")
)

// newFederation has a Service with two pods in member1, whose slice is dispatched to member2.
func newFederation() *script {
	s := newScript()
	s.put("", cluster, nil)
	s.put("", node, nil)
	s.put("", template, merge(port(80), label("multiclusterservice.karmada.io/permanent-id", "1")))
	s.put("", policy, object{"spec": object{"resourceSelectors": []object{{"kind": "Service", "name": "web"}}}})
	s.put("", mcs, object{"spec": object{"types": []string{"CrossCluster"}}})
	s.put("", binding, merge(merge(placedOn("member1"), clusterNames("member1", "member2")), object{
		"metadata": object{"generation": 1},
		"spec":     object{"resource": object{"apiVersion": "v1", "kind": "Service", "namespace": "shop", "name": "web"}},
		"status":   object{"schedulerObservedGeneration": 1},
	}))
	s.put("", carrier, manifest(service, port(80)))
	s.put("", service, port(80))
	s.put("", podA, podReady(true))
	s.put("", podB, podReady(true))
	s.put("", endpoints, subsets("a", "b"))
	s.put("", ownSlice, nativeSlice("a", "b"))
	s.put("", collectedWork, merge(manifest(ownSlice, nativeSlice("a", "b")), object{"spec": object{"suspendDispatching": true}}))
	s.put("", dispatchedWork, manifest(dispatched, dispatchedSlice("a", "b")))
	s.put("", dispatched, dispatchedSlice("a", "b"))
	return s
}

func label(key string, value any) object {
	return object{"metadata": object{"labels": object{key: value}}}
}

func annotation(key string, value any) object {
	return object{"metadata": object{"annotations": object{key: value}}}
}

func port(number int) object {
	return object{"spec": object{"ports": []object{{"name": "http", "port": number}}}}
}

func placedOn(members ...string) object {
	var clusters []object
	for _, member := range members {
		clusters = append(clusters, object{"name": member})
	}
	return object{"spec": object{"clusters": clusters}}
}

func clusterNames(names ...string) object {
	return object{"spec": object{"placement": object{"clusterAffinity": object{"clusterNames": names}}}}
}

func manifest(of recording.Ref, content object) object {
	typed := object{"apiVersion": strings.TrimPrefix(of.Group+"/v1", "/"), "kind": of.Kind, "metadata": object{"namespace": of.Namespace, "name": of.Name}}
	return object{"spec": object{"workload": object{"manifests": []object{merge(content, typed)}}}}
}

func podReady(ready bool) object {
	status := map[bool]string{true: "True", false: "False"}[ready]
	return object{"status": object{"conditions": []object{{"type": "Ready", "status": status}}}}
}

func targets(pods []string) []object {
	var items []object
	for _, pod := range pods {
		items = append(items, object{"targetRef": object{"kind": "Pod", "name": pod}})
	}
	return items
}

func subsets(pods ...string) object {
	if len(pods) == 0 {
		return object{"subsets": nil}
	}
	return object{"subsets": []object{{"addresses": targets(pods), "ports": []object{{"name": "http"}}}}}
}

func nativeSlice(pods ...string) object {
	content := merge(label("kubernetes.io/service-name", "web"), label("endpointslice.kubernetes.io/managed-by", "endpointslice-controller.k8s.io"))
	content["endpoints"], content["ports"] = targets(pods), nil
	if len(pods) > 0 {
		content["ports"] = []object{{"name": "http", "port": 80}}
	}
	return content
}

func dispatchedSlice(pods ...string) object {
	content := merge(nativeSlice(pods...), label("endpointslice.kubernetes.io/managed-by", "endpointslice-dispatch-controller.karmada.io"))
	return merge(content, annotation("endpointslice.karmada.io/provision-cluster", "member1"))
}

// withdraw plays Karmada taking the Service from member1, and returns what plays its return.
func (s *script) withdraw() (restore func()) {
	s.put(scheduler, binding, placedOn())
	s.put(karmada, carrier, object{"metadata": object{"deletionTimestamp": "now"}})
	s.remove(karmada, service)
	s.remove(karmada, endpoints)
	s.remove(karmada, carrier)
	s.remove(kube, ownSlice)
	return func() {
		s.put(scheduler, binding, placedOn("member1"))
		s.put(karmada, carrier, manifest(service, port(80)))
		s.put(karmada, service, port(80))
		s.put(kube, endpoints, subsets("a", "b"))
		s.put(kube, ownSlice, nativeSlice("a", "b"))
	}
}

// replaceTemplate drops Karmada's label from the template, and has Karmada put it back.
func (s *script) replaceTemplate() {
	s.put(user, template, label("multiclusterservice.karmada.io/permanent-id", nil))
	s.put(karmada, template, label("multiclusterservice.karmada.io/permanent-id", "1"))
}
