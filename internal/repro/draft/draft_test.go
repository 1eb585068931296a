package draft

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/internal/repro/paste"
	"github.com/fedrig/fedrig/scenarios"
)

const (
	mcs        = "{apiVersion: networking.karmada.io/v1alpha1, kind: MultiClusterService, metadata: {name: web}, spec: {serviceProvisionClusters: [a, b], consumerClusters: [{name: c}]}}"
	deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {selector: {matchLabels: {run: api}}, template: {metadata: {labels: {run: api}}, spec: {containers: [{name: c, image: i}]}}}}"
	service    = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {run: api}, ports: [{port: 80}]}}"
)

func policy(spec string) string {
	return "{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p}, spec: {" + spec + "}}"
}

// read drafts from documents of a line each, so that the nth is on line 2n-1.
func read(documents ...string) (*Draft, error) {
	var report paste.Report
	if err := report.Read("r", []byte(strings.Join(documents, "\n---\n"))); err != nil {
		return nil, err
	}
	return New(report)
}

func drafted(t *testing.T, documents ...string) (*WithT, *Draft) {
	g := NewWithT(t)
	d, err := read(documents...)
	g.Expect(err).NotTo(HaveOccurred())
	for _, o := range d.Objects {
		g.Expect(check(o)).To(Succeed())
	}
	return g, d
}

func titles(objects []*Object) []string {
	var found []string
	for _, o := range objects {
		found = append(found, o.String())
	}
	return found
}

func asJSON(g *WithT, objects ...*Object) string {
	var text []byte
	for _, o := range objects {
		one, err := json.Marshal(o.Object)
		g.Expect(err).NotTo(HaveOccurred())
		text = append(text, one...)
	}
	return string(text)
}

func TestAddsOnlyWhatIsMissing(t *testing.T) {
	selectsAPI := policy("resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: api}]")
	for name, c := range map[string]struct{ documents, added []string }{
		"a lone MultiClusterService": {[]string{mcs}, []string{"Service web", "Deployment web", "PropagationPolicy web-deployment"}},
		"a bare workload":            {[]string{deployment}, []string{"PropagationPolicy api-deployment"}},
		"pods that are there":        {[]string{mcs, deployment, selectsAPI}, []string{"Service web"}},
		"a whole report":             {[]string{mcs, service, deployment, selectsAPI}, nil},
		"a policy for all of a kind": {[]string{deployment, policy("resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]")}, nil},
		"a policy for other labels": {
			[]string{deployment, policy("resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {a: b}}}]")},
			[]string{"PropagationPolicy api-deployment"},
		},
		"what a policy names": {[]string{service, selectsAPI}, []string{"Deployment api", "PropagationPolicy web-service"}},
		"an account": {
			[]string{strings.Replace(deployment, "containers:", "serviceAccountName: sa, containers:", 1), selectsAPI},
			[]string{"ServiceAccount sa", "PropagationPolicy sa-serviceaccount"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, d := drafted(t, c.documents...)
			g.Expect(titles(d.Objects[:len(d.Objects)-len(c.documents)])).To(Equal(c.added))
			for _, title := range c.added {
				g.Expect(d.Notes).To(ContainElement(ContainSubstring("added " + title)))
			}
		})
	}
}

func TestAnAddedServiceSelectsThePastedPods(t *testing.T) {
	g, d := drafted(t, mcs, deployment)
	g.Expect(mapAt(d.find("", "Service", "", "web").Object, "spec", "selector")).To(Equal(fields{"run": "api"}))
}

func TestAnUnknownKindGetsACRDUnlessOneIsPasted(t *testing.T) {
	g, d := drafted(t,
		"{apiVersion: example.io/v2, kind: Proxy, metadata: {name: x}, spec: {a: 1}}",
		"{apiVersion: example.io/v1, kind: Zone, metadata: {name: z, namespace: default}}",
		"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: zones.example.io}, spec: {group: example.io, scope: Cluster, names: {kind: Zone}}}")
	g.Expect(d.Federation.CRDs).To(HaveLen(2))
	g.Expect(text(d.crdOf("example.io", "Proxy"), "metadata", "name")).To(Equal("proxies.example.io"))
	g.Expect(titles(d.Objects)).To(Equal([]string{"PropagationPolicy x-proxy", "ClusterPropagationPolicy z-zone", "Proxy x", "Zone z"}))
}

func TestMembersAndGates(t *testing.T) {
	g, d := drafted(t, mcs,
		policy("preemption: Always, placement: {clusterAffinity: {clusterNames: [karmada, A, EU_West], labelSelector: {matchLabels: {tier: gold}}}}"),
		"{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: b, labels: {env: prod}}, spec: {syncMode: Pull, region: eu, apiEndpoint: 'https://b.invalid'}}",
		"{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {name: w, namespace: karmada-es-d}}")
	g.Expect(d.Federation.Members).To(Equal([]scenarios.Member{
		{Name: "a-2", Labels: map[string]string{"tier": "gold"}}, {Name: "eu-west"}, {Name: "a"},
		{Name: "b", Mode: "pull", Region: "eu", Labels: map[string]string{"env": "prod"}}, {Name: "c"}, {Name: "d"}, {Name: "member-karmada"},
	}))
	g.Expect(asJSON(g, d.Objects...)).To(And(ContainSubstring(`["member-karmada","a-2","eu-west"]`), Not(ContainSubstring("b.invalid"))))
	g.Expect(d.Federation.FeatureGates).To(Equal(map[string]bool{"MultiClusterService": true, "PropagationPolicyPreemption": true}))

	_, d = drafted(t, policy("placement: {clusterAffinity: {clusterNames: [member1]}}"))
	g.Expect(d.Federation).To(Equal(scenarios.Federation{Members: []scenarios.Member{{Name: "member1"}, {Name: "member2"}}}))
}

func TestADumpBecomesWhatWasWritten(t *testing.T) {
	const dump = "{apiVersion: v1, kind: Service, status: {loadBalancer: {}}, spec: {clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1], ports: [{port: 80}]}, " +
		"metadata: {name: web, namespace: shop, uid: u, resourceVersion: '7', creationTimestamp: null, managedFields: [{manager: m}], finalizers: [karmada.io/x], " +
		"annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}', work.karmada.io/conflict-resolution: overwrite}, " +
		"labels: {team: a, propagationpolicy.karmada.io/permanent-id: x, resourcetemplate.karmada.io/claimed-by: MultiClusterService}}}"
	membersCopy := strings.Replace(dump, "team: a", "karmada.io/managed: 'true'", 1)
	g, d := drafted(t, membersCopy, dump, dump, mcs,
		"{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: b, namespace: shop}}",
		"{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: s, namespace: shop}}",
		"{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: shop, ownerReferences: [{kind: ReplicaSet}]}}",
		"{apiVersion: v1, kind: Service, metadata: {name: kubernetes, namespace: default}}")
	g.Expect(titles(d.Objects)).To(Equal([]string{"Service web", "MultiClusterService web"}))
	g.Expect(asJSON(g, d.Objects[0])).To(MatchJSON(`{"apiVersion": "v1", "kind": "Service", "spec": {"ports": [{"port": 80}]}, "metadata":
		{"name": "web", "namespace": "shop", "labels": {"team": "a"}, "annotations": {"work.karmada.io/conflict-resolution": "overwrite"}}}`))
	g.Expect(d.Objects[1].GetNamespace()).To(Equal("shop"))
	g.Expect(titles(d.Namespaces)).To(Equal([]string{"Namespace shop"}))
	g.Expect(d.Updates).To(BeEmpty())
	g.Expect(d.Notes).To(ContainElements("r:1: left out Service web: it is a member's copy", "r:13: left out Pod p: its owner makes it"))
}

func TestALaterVersionIsAnUpdate(t *testing.T) {
	g, d := drafted(t, mcs, strings.Replace(mcs, "[a, b]", "[a]", 1))
	g.Expect(d.Updates).To(ConsistOf(HaveField("At.Line", 3)))
}

func TestAnAbridgedWorkloadIsFilledIn(t *testing.T) {
	g, d := drafted(t, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {replicas: 500, template: {spec: {nodeSelector: {gpu: a}}}}}")
	g.Expect(mapAt(d.Objects[1].Object, "spec")).To(Equal(fields{
		"replicas": int64(maxReplicas), "selector": fields{"matchLabels": fields{"app": "api"}},
		"template": fields{"metadata": fields{"labels": fields{"app": "api"}}, "spec": fields{"containers": defaultContainers()}},
	}))
}

func TestNothingIsDialledOrExecuted(t *testing.T) {
	g, d := drafted(t, service,
		"{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: h}, webhooks: [{clientConfig: {url: 'https://hook.invalid'}}]}",
		"{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization, metadata: {name: l}, spec: {customizations: {retention: {luaScript: 'return 1'}}}}")
	g.Expect(asJSON(g, d.Objects...)).NotTo(Or(ContainSubstring("hook.invalid"), ContainSubstring("luaScript")))
	g.Expect(d.Notes).To(ContainElements(HavePrefix("r:3: left out"), HavePrefix("r:5: left out")))
}

func TestSecretValuesAreGoneFromEverything(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte("hunter2hunter2"))
	g, d := drafted(t,
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {url: 'db://u:hunter2hunter2@postgres'}}",
		"{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {old: x9z}}, data: {a: "+encoded+"}, stringData: {user: postgres, pin: 4711}}",
		"{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: o}, spec: {overriders: {plaintext: [{path: /data/a, value: b3RoZXI=}]}}}",
		strings.Replace(service, "web", "postgres", 1), strings.Replace(mcs, "web", "postgres", 1))
	everything := asJSON(g, d.Objects...) + strings.Join(d.Notes, "\n")
	for _, value := range []string{encoded, "hunter2", "postgres", ":4711", "x9z", "b3RoZXI="} {
		g.Expect(everything).NotTo(ContainSubstring(value))
	}
	g.Expect(d.Notes).NotTo(ContainElement(ContainSubstring("added Service")), "the Service and its MultiClusterService still share a name")
}

func TestWhatCannotBeUsedIsAnError(t *testing.T) {
	g := NewWithT(t)
	_, err := read(mcs, strings.Replace(service, "selector", "selecter", 1))
	g.Expect(err).To(MatchError(HavePrefix(`r:3: Service web: unknown field "selecter"`)))
	_, err = read("{apiVersion: v1, kind: Event, metadata: {name: e}}")
	g.Expect(err).To(MatchError(ContainSubstring("r:1: left out Event e")))
}

func FuzzNew(f *testing.F) {
	f.Add(mcs + "\n---\n" + deployment)
	f.Add(service + "\n---\n" + policy("resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: api}], placement: {clusterAffinity: {clusterNames: [A]}}"))
	f.Fuzz(func(t *testing.T, text string) {
		d, err := read(text)
		if err != nil {
			return
		}
		for _, o := range d.Objects {
			if err := alone(o).CheckUntrusted(); err != nil {
				t.Fatal(err)
			}
		}
	})
}
