package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/reports"
)

// sharedObjects changes what every scenario on the federation sees, and leaves some of it changed.
const sharedObjects = `
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: shared-objects}
spec:
  steps:
    - node: {cluster: member1, name: node-0, taint: ["a=b:PreferNoSchedule"], labels: {tier: gold}}
    - node: {cluster: member1, name: node-0, untaint: [a]}
      settle: false
    - member: {name: member2, taint: ["c=d:NoSchedule"], labels: {env: test}}
      settle: false
    - delete:
        cluster: member2
        resource: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: theirs}}
      settle: false
    - create:
        resource: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: ours}}
`

const contested = `
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: contested}
spec:
  steps:
    - apply:
        resources:
          - apiVersion: v1
            kind: Service
            metadata: {name: contested}
            spec: {selector: {app: ours}, ports: [{port: 80}]}
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: contested}
            spec:
              resourceSelectors: [{apiVersion: v1, kind: Service, name: contested}]
              placement: {clusterAffinity: {clusterNames: [member1]}}
    - name: stay
      sleep: 1h
`

var _ = Describe("a federation that exists", Label("existing"), Ordered, func() {
	var (
		kubeconfig, readOnly string
		atFirst              []string
	)

	BeforeAll(func(ctx context.Context) {
		kubeconfig = kubeconfigOfUp(ctx, startFedrig("up", "--karmada", karmada))
		readOnly = grantWatching(ctx, kubeconfig)
		theirs := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "theirs", Labels: map[string]string{"whose": "theirs"}}}
		Expect(clientOfContext(kubeconfig, "member2").CoreV1().ConfigMaps("default").Create(ctx, theirs, metav1.CreateOptions{})).NotTo(BeNil())
		// Karmada's first Works may still be on their way.
		Eventually(func() bool {
			previous := atFirst
			atFirst = everythingIn(ctx, kubeconfig)
			return slices.Equal(previous, atFirst)
		}).WithTimeout(time.Minute).WithPolling(time.Second).Should(BeTrue())
	})

	expectNothingLeft := func(ctx context.Context) {
		GinkgoHelper()
		now := everythingIn(ctx, kubeconfig)
		Expect(notAmong(now, atFirst)).To(BeEmpty(), "left behind")
		Expect(notAmong(atFirst, now)).To(BeEmpty(), "not put back")
	}

	startWatch := func(ctx context.Context, args ...string) *gexec.Session {
		GinkgoHelper()
		watch := startFedrig(append([]string{"watch", "--kubeconfig", readOnly}, args...)...)
		Eventually(ctx, watch.Err).WithTimeout(time.Minute).Should(gbytes.Say("Watching karmada, member1, member2"))
		return watch
	}

	It("skips a scenario with a step that it cannot do", func(ctx context.Context) {
		skipped := runOne(ctx, "run", "mcs-ordinary-operations", "--kubeconfig", kubeconfig)
		Expect(skipped.Status).To(Equal(judge.Skipped))
		Expect(skipped.Message).To(ContainSubstring("which the existing backend lacks"))
	})

	It("passes mcs-bidirectional, and leaves nothing", func(ctx context.Context) {
		result := runOne(ctx, "run", "mcs-bidirectional", "--kubeconfig", kubeconfig)
		if karmada == oldKarmada {
			Expect(result.Status).To(BeElementOf(judge.Known, judge.NotReproduced))
		} else {
			Expect(result.Status).To(Equal(judge.Passed))
		}
		Expect(result.Notes).To(ContainElement(ContainSubstring("managedFields")))
		expectNothingLeft(ctx)
	})

	It("reports the recreate of mcs-service-replaced, as does a read-only watch while it happens", func(ctx context.Context) {
		watched, out := GinkgoT().TempDir(), GinkgoT().TempDir()
		watch := startWatch(ctx, "--out", watched)
		run := startFedrig("run", "mcs-service-replaced", "--kubeconfig", kubeconfig, "--out", out)
		Eventually(ctx, watch.Out).WithTimeout(5 * time.Minute).Should(gbytes.Say(`recreate \(error\): Service \S+/web in member2`))
		Expect(run).NotTo(gexec.Exit())

		result := outcomeOf(awaitExit(ctx, run), out)
		Expect(result.Status).To(Equal(judge.Known))
		Expect(result.Findings).To(ContainElement(beFinding(judge.Recreate, "member2", "Service")))
		expectNothingLeft(ctx)

		seen := outcomeOf(awaitExit(ctx, watch.Interrupt()), watched)
		Expect(seen.exitStatus).To(Equal(1))
		Expect(seen.Findings).To(ContainElement(beFinding(judge.Recreate, "member2", "Service")))
		Expect(seen.Notes).NotTo(ContainElement(ContainSubstring("may not be read")), "hack/watch-rbac.yaml lacks a kind")
	})

	It("has watch report a fight while it happens, and leaves nothing of an interrupted run", func(ctx context.Context) {
		watch := startWatch(ctx)
		run := startFedrig("run", writeFile("contested.yaml", contested), "--kubeconfig", kubeconfig, "--out", GinkgoT().TempDir())
		services := clientOfContext(kubeconfig, "member1").CoreV1()
		Eventually(ctx, func(g Gomega) {
			found, err := services.Services("").List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=contested"})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(found.Items).To(HaveLen(1))
			g.Expect(services.Services(found.Items[0].Namespace).Patch(ctx, "contested", types.MergePatchType,
				[]byte(`{"spec":{"selector":{"app":"theirs"}}}`), metav1.PatchOptions{FieldManager: "rival"})).NotTo(BeNil())
			g.Expect(string(watch.Out.Contents())).To(MatchRegexp(
				`fight \(error\): Service \S+/contested in member1 was fought over: (rival and karmada-controller-manager|karmada-controller-manager and rival)`))
		}).WithTimeout(time.Minute).WithPolling(300 * time.Millisecond).Should(Succeed())
		Expect(awaitExit(ctx, watch.Interrupt()).ExitCode()).To(Equal(1))
		awaitExit(ctx, run.Interrupt())
		expectNothingLeft(ctx)
	})

	It("puts shared objects back after two scenarios that were started at once, and watch sees no churn", Label("slow"), func(ctx context.Context) {
		out, watch := GinkgoT().TempDir(), startWatch(ctx)
		run := fedrig(ctx, "run", writeFile("shared.yaml", sharedObjects), "--kubeconfig", kubeconfig, "--repeat", "2", "--parallel", "2", "--out", out)
		Expect(run.ExitCode()).To(BeZero())
		Expect(reports.Read(out)).To(HaveField("Scenarios", And(HaveLen(2), HaveEach(HaveField("Status", judge.Passed)))))
		expectNothingLeft(ctx)
		Expect(awaitExit(ctx, watch.Interrupt()).ExitCode()).To(BeZero())
	})
})

// kubeconfigOfUp waits until fedrig up is ready.
func kubeconfigOfUp(ctx context.Context, up *gexec.Session) string {
	GinkgoHelper()
	export := regexp.MustCompile(`export KUBECONFIG='?([^'\n]+)'?\n`)
	Eventually(ctx, func() bool { return up.ExitCode() >= 0 || export.Match(up.Out.Contents()) }).WithTimeout(time.Hour).Should(BeTrue())
	Expect(up).NotTo(gexec.Exit())
	return string(export.FindSubmatch(up.Out.Contents())[1])
}

func configOfContext(kubeconfig, name string) *rest.Config {
	GinkgoHelper()
	raw, err := clientcmd.LoadFromFile(kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	config, err := clientcmd.NewNonInteractiveClientConfig(*raw, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	Expect(err).NotTo(HaveOccurred())
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	return config
}

func clientOfContext(kubeconfig, name string) kubernetes.Interface {
	GinkgoHelper()
	return kubernetes.NewForConfigOrDie(configOfContext(kubeconfig, name))
}

// grantWatching applies the documented RBAC, and returns a kubeconfig of a user who has no other.
func grantWatching(ctx context.Context, kubeconfig string) string {
	GinkgoHelper()
	manifest, err := os.Open(filepath.Join("..", "hack", "watch-rbac.yaml"))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(manifest.Close)
	role, binding, decoder := &rbacv1.ClusterRole{}, &rbacv1.ClusterRoleBinding{}, yaml.NewYAMLToJSONDecoder(manifest)
	Expect(decoder.Decode(role)).To(Succeed())
	Expect(decoder.Decode(binding)).To(Succeed())

	raw, err := clientcmd.LoadFromFile(kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	for _, user := range raw.AuthInfos {
		user.Impersonate, user.ImpersonateGroups = "watcher", []string{binding.Subjects[0].Name}
	}
	readOnly := writeFile("read-only.config", "")
	Expect(clientcmd.WriteToFile(*raw, readOnly)).To(Succeed())
	for name := range raw.Contexts {
		rbac := clientOfContext(kubeconfig, name).RbacV1()
		Expect(rbac.ClusterRoles().Create(ctx, role, metav1.CreateOptions{})).NotTo(BeNil())
		Expect(rbac.ClusterRoleBindings().Create(ctx, binding, metav1.CreateOptions{})).NotTo(BeNil())
		watcher := clientOfContext(readOnly, name).CoreV1()
		Expect(watcher.Services("default").Delete(ctx, "absent", metav1.DeleteOptions{})).To(MatchError(apierrors.IsForbidden, "forbidden"))
		_, err := watcher.Secrets("").List(ctx, metav1.ListOptions{})
		Expect(err).To(MatchError(apierrors.IsForbidden, "forbidden"))
	}
	return readOnly
}

// everythingIn lists each object of each cluster, with its labels, annotations and taints.
func everythingIn(ctx context.Context, kubeconfig string) []string {
	GinkgoHelper()
	var objects []string
	for _, cluster := range []string{"karmada", "member1", "member2"} {
		config := configOfContext(kubeconfig, cluster)
		lists, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerPreferredResources()
		Expect(err).NotTo(HaveOccurred())
		resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists))
		Expect(err).NotTo(HaveOccurred())
		delete(resources, schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
		client := dynamic.NewForConfigOrDie(config)
		for resource := range resources {
			if resource.Resource == "events" {
				continue
			}
			list, err := client.Resource(resource).List(ctx, metav1.ListOptions{})
			Expect(err).NotTo(HaveOccurred())
			for _, o := range list.Items {
				taints, _, _ := unstructured.NestedSlice(o.Object, "spec", "taints")
				objects = append(objects, fmt.Sprintln(cluster, o.GetKind(), o.GetNamespace(), o.GetName(), o.GetLabels(), o.GetAnnotations(), taints))
			}
		}
	}
	slices.Sort(objects)
	return objects
}

func notAmong(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(others, item) })
}
