package fakeclusters_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/harness"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/batch"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/scenarios"
)

// These start the real programs. docs/performance.md has their figures.

// setUp builds the programs before any clock starts, and gives the processes a folder to be known by.
func setUp(b *testing.B) (*WithT, *binaries.Set) {
	b.Helper()
	klog.SetLogger(logr.Discard())
	b.Setenv("TMPDIR", b.TempDir())
	g := NewWithT(b)
	set, err := binaries.Resolve(b.Context(), binaries.Request{Progress: os.Stderr, Extras: []string{binaries.Agent, binaries.Estimator, binaries.Descheduler}})
	g.Expect(err).NotTo(HaveOccurred())
	return g, set
}

// bareBoot times one etcd and one kube-apiserver as envtest starts them by default.
func bareBoot(g *WithT, set *binaries.Set) float64 {
	etcd := &envtest.Etcd{Path: set.Programs[binaries.Etcd].Path}
	started := time.Now()
	g.Expect(etcd.Start()).To(Succeed())
	server := &envtest.APIServer{Path: set.Programs[binaries.KubeAPIServer].Path, EtcdURL: etcd.URL}
	server.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	g.Expect(server.Start()).To(Succeed())
	seconds := time.Since(started).Seconds()
	g.Expect(server.Stop()).To(Succeed())
	g.Expect(etcd.Stop()).To(Succeed())
	return seconds
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func BenchmarkBoot(b *testing.B) {
	g, set := setUp(b)
	loaded, err := scenarios.LoadAll("mcs-bidirectional")
	g.Expect(err).NotTo(HaveOccurred())
	var bare, boot, whole []float64
	for b.Loop() {
		for range 3 {
			bare = append(bare, bareBoot(g, set))
			verdict := harness.Run(b.Context(), loaded[0], harness.Options{Dir: b.TempDir(), Trust: true})
			g.Expect(verdict.Status).To(Equal(judge.Passed), verdict.Message)
			boot, whole = append(boot, verdict.BootSeconds), append(whole, verdict.Seconds)
		}
	}
	b.ReportMetric(median(bare), "bare-s")
	b.ReportMetric(median(boot)/median(bare), "boot/bare")
	b.ReportMetric(median(whole)/median(bare), "mcs-bidirectional/bare")
}

func BenchmarkSuite(b *testing.B) {
	g, _ := setUp(b)
	suite, err := scenarios.Builtin()
	g.Expect(err).NotTo(HaveOccurred())
	for b.Loop() {
		out := b.TempDir()
		g.Expect(outdir.Claim(out)).To(Succeed())
		g.Expect(batch.Batch{Out: out}.Run(b.Context(), suite)).To(HaveEach(HaveField("Status", BeElementOf(judge.Passed, judge.Known))))
	}
	b.ReportMetric(b.Elapsed().Minutes()/float64(b.N), "minutes")
}

const workload = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: app}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], placement: {}}
`

// startFleet returns a federation at rest, and how soon a Deployment was ready in every member.
func startFleet(b *testing.B, g *WithT, members int, options harness.Options) (*harness.Session, time.Duration) {
	b.Helper()
	for i := range members {
		options.Federation.Members = append(options.Federation.Members, scenarios.Member{Name: fmt.Sprint("member", i+1)})
	}
	session, err := harness.Start(b.Context(), options)
	g.Expect(err).NotTo(HaveOccurred())
	b.Cleanup(func() { g.Expect(session.Close()).To(Succeed()) })
	objects, err := kube.Decode(workload)
	g.Expect(err).NotTo(HaveOccurred())
	write := &scenarios.Write{}
	for _, object := range objects {
		write.Resources = append(write.Resources, object.Object)
	}
	g.Expect(session.Do(b.Context(), scenarios.Step{Apply: write, Settle: scenarios.SettleNever})).To(Succeed())
	g.Expect(session.Do(b.Context(), everywhere(scenarios.Object{"apiVersion": "apps/v1", "kind": "Deployment", "status": scenarios.Object{"readyReplicas": int64(1)}}, 1))).To(Succeed())
	ready := time.Since(session.Started())
	g.Expect(session.Settle(b.Context())).To(Succeed())
	return session, ready
}

func everywhere(pattern scenarios.Object, count int) scenarios.Step {
	return scenarios.Step{
		Timeout: scenarios.Duration{Duration: 30 * time.Minute},
		Assert:  &scenarios.Assert{Objects: scenarios.Objects{Cluster: scenarios.Clusters{"members"}, Resource: pattern}, Count: &count},
	}
}

func BenchmarkFleet(b *testing.B) {
	for _, members := range []int{2, 6, 50} {
		b.Run(fmt.Sprint(members, "-members"), func(b *testing.B) {
			g, _ := setUp(b)
			session, ready := startFleet(b, g, members, harness.Options{})
			b.ReportMetric(ready.Seconds(), "ready-s")
			b.ReportMetric(time.Since(session.Started()).Seconds(), "at-rest-s")
			own, children := usage()
			b.ReportMetric(own.mebibytes+children.mebibytes, "MiB")
			b.ReportMetric(own.anonymous+children.anonymous, "anonymous-MiB")
		})
	}
}

func BenchmarkServices(b *testing.B) {
	const services, members = 500, 3
	g, _ := setUp(b)
	recorded := map[string]string{}
	options := harness.Options{Dir: b.TempDir(), Observe: func(entry recording.Entry) {
		if change := entry.Change; change != nil && change.Kind == "EndpointSlice" {
			recorded[change.UID] = change.ResourceVersion
		}
	}}
	options.Federation.FeatureGates = map[string]bool{"MultiClusterService": true}
	// The stock client limits would spread the same work over a longer time.
	options.Federation.Args = map[string][]string{"karmada-controller-manager": {"--kube-api-qps=400", "--kube-api-burst=600", "--cluster-api-qps=400", "--cluster-api-burst=600"}}
	session, _ := startFleet(b, g, members, options)
	ownBefore, childrenBefore := usage()

	write := &scenarios.Write{}
	for i := range services {
		name := scenarios.Object{"name": fmt.Sprint("web-", i)}
		write.Resources = append(write.Resources,
			scenarios.Object{"apiVersion": "v1", "kind": "Service", "metadata": name,
				"spec": scenarios.Object{"selector": scenarios.Object{"app": "web"}, "ports": []any{scenarios.Object{"port": int64(80)}}}},
			scenarios.Object{"apiVersion": "networking.karmada.io/v1alpha1", "kind": "MultiClusterService", "metadata": name,
				"spec": scenarios.Object{"types": []any{"CrossCluster"}}})
	}
	long := scenarios.Duration{Duration: 30 * time.Minute}
	g.Expect(session.Do(b.Context(),
		scenarios.Step{Apply: write, Timeout: long, Settle: scenarios.SettleNever},
		everywhere(scenarios.Object{"apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice"}, services*members),
		scenarios.Step{Settle: scenarios.SettleNow, Timeout: long},
	)).To(Succeed())
	own, children := usage()
	b.ReportMetric((own.cpu-ownBefore.cpu)/(own.cpu-ownBefore.cpu+children.cpu-childrenBefore.cpu), "fedrig/all-cpu")

	live := map[string]string{}
	for _, member := range session.Members() {
		config, err := session.Config(member)
		g.Expect(err).NotTo(HaveOccurred())
		list, err := kubernetes.NewForConfigOrDie(config).DiscoveryV1().EndpointSlices(session.Namespace()).List(b.Context(), metav1.ListOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		for _, slice := range list.Items {
			live[string(slice.UID)] = slice.ResourceVersion
		}
	}
	g.Expect(session.Close()).To(Succeed())
	// A write in an audit log that no watch delivered would make the status error.
	verdict := session.Verdict()
	g.Expect(verdict.Status).To(Equal(judge.Passed), verdict.Message)
	for uid, version := range live {
		g.Expect(recorded[uid]).To(Equal(version))
	}
	changes := 0
	for _, count := range verdict.Writes {
		changes += count.Changes
	}
	b.ReportMetric(float64(changes), "changes")
}

// use is CPU time in clock ticks, and memory with shared pages divided among their sharers. The
// anonymous part leaves out the programs' files, which federations share and the kernel can drop.
type use struct{ cpu, mebibytes, anonymous float64 }

var proportionalSize = regexp.MustCompile(`(?ms)^Pss:\s*(\d+).*^Anonymous:\s*(\d+)`)

// usage measures this process, and those that work in its temporary folder.
func usage() (own, children use) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		read := func(name string) string {
			content, _ := os.ReadFile(filepath.Join(process, name))
			return string(content)
		}
		into := &children
		if filepath.Base(process) == strconv.Itoa(os.Getpid()) {
			into = &own
		} else if !strings.Contains(read("cmdline"), os.TempDir()) {
			continue
		}
		stat, size := read("stat"), proportionalSize.FindStringSubmatch(read("smaps_rollup"))
		if fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); size != nil && len(fields) > 12 {
			into.cpu += number(fields[11]) + number(fields[12])
			into.mebibytes += number(size[1]) / 1024
			into.anonymous += number(size[2]) / 1024
		}
	}
	return own, children
}

func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}
