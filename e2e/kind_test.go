package e2e_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/reports"
)

const loneMember = `
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: lone-member}
spec:
  federation:
    members: [{name: member1, nodes: 2, joined: false}]
  steps:
    - settle: {}
`

// namedNodes passes only in a clean member: the API server refuses a second ConfigMap once, and a second such taint.
const namedNodes = `
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: named-nodes}
spec:
  federation:
    members:
      - name: member1
        nodes:
          - {name: node-0, taints: ["reserved=yes:NoSchedule"]}
          - {name: node-1, labels: {node-role.kubernetes.io/edge: ""}}
  steps:
    - create:
        cluster: member1
        resource: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: once}}
      settle: false
    - apply:
        resources:
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 2
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec:
                  nodeSelector: {node-role.kubernetes.io/edge: "", kubernetes.io/hostname: node-1}
                  containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: web}
            spec:
              resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
              placement: {clusterAffinity: {clusterNames: [member1]}}
    - assert:
        cluster: member1
        resource: {apiVersion: v1, kind: Pod, spec: {nodeName: node-1}, status: {phase: Running}}
        count: 2
      timeout: 3m
    - assert:
        cluster: member1
        resource: {apiVersion: v1, kind: Node, metadata: {name: node-0}, spec: {taints: [{key: reserved}]}}
`

var _ = Describe("kind members", Label("kind"), func() {
	// The engine's client is a script, and the cluster that it claims to make is a fake member.
	It("joins from a certificate-only kubeconfig, follows the audit log, and reuses a clean cluster", func(ctx context.Context) {
		up := startFedrig("up", writeFile("lone.yaml", loneMember), "--karmada", karmada)
		member := configOfContext(kubeconfigOfUp(ctx, up), "member1")
		server, err := url.Parse(member.Host)
		Expect(err).NotTo(HaveOccurred())
		logs := regexp.MustCompile(`Logs of member1: (.+)`).FindSubmatch(up.Out.Contents())
		Expect(logs).To(HaveLen(2))

		standIn := GinkgoT().TempDir()
		Expect(os.Symlink(filepath.Join(string(logs[1]), "audit.log"), filepath.Join(standIn, "audit.log"))).To(Succeed())
		Expect(os.WriteFile(filepath.Join(standIn, "port"), []byte(server.Port()), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(standIn, "version"), []byte("v1.35.0\n"), 0o600)).To(Succeed())
		Expect(clientcmd.WriteToFile(api.Config{
			Clusters:  map[string]*api.Cluster{"only": {Server: member.Host, CertificateAuthorityData: member.CAData}},
			AuthInfos: map[string]*api.AuthInfo{"only": {ClientCertificateData: member.CertData, ClientKeyData: member.KeyData}},
			Contexts:  map[string]*api.Context{"only": {Cluster: "only", AuthInfo: "only"}},
		}, filepath.Join(standIn, "admin.conf"))).To(Succeed())
		scripts, err := filepath.Abs(filepath.Join("..", "fakeclusters", "internal", "kind", "testdata"))
		Expect(err).NotTo(HaveOccurred())

		out := GinkgoT().TempDir()
		cmd := exec.Command(program, "run", writeFile("named.yaml", namedNodes), "--karmada", karmada,
			"--backend", "kind", "--node-image", "stand-in:v1.35.0", "--repeat", "2", "--out", out)
		cmd.Env = append(os.Environ(), "STANDIN="+standIn, "KIND_EXPERIMENTAL_PROVIDER=docker", "PATH="+scripts+string(os.PathListSeparator)+os.Getenv("PATH"))
		Expect(awaitExit(ctx, launch(cmd)).ExitCode()).To(BeZero())

		expectNamedNodesTwice(out)
		calls, err := os.ReadFile(filepath.Join(standIn, "calls"))
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.Count(string(calls), "kubeadm init")).To(Equal(1))
		Expect(os.ReadDir(filepath.Join(standIn, "nodes"))).To(BeEmpty())
	})
})

var _ = Describe("kind members on a container engine", Label("engine"), Serial, func() {
	BeforeEach(func() {
		if !strings.Contains(GinkgoLabelFilter(), "engine") {
			Skip("this pulls images and starts containers: run make e2e-kind")
		}
	})

	It("registers nodes under the scenario's names, and reuses a clean cluster", func(ctx context.Context) {
		out := GinkgoT().TempDir()
		run := fedrig(ctx, "run", writeFile("named.yaml", namedNodes), "--karmada", karmada, "--backend", "kind", "--repeat", "2", "--out", out)
		Expect(run.ExitCode()).To(BeZero())
		expectNamedNodesTwice(out)
		Expect(strings.Count(string(run.Err.Contents()), "Making a kind cluster")).To(Equal(1))
	})

	It("passes mcs-bidirectional", func(ctx context.Context) {
		Expect(runOne(ctx, "run", "mcs-bidirectional", "--backend", "kind").Status).To(Equal(judge.Passed))
	})

	It("reports the recreate of mcs-service-replaced, with its deleter", func(ctx context.Context) {
		result := runOne(ctx, "run", "mcs-service-replaced", "--backend", "kind")
		Expect(result.Findings).To(ContainElement(And(beFinding(judge.Recreate, "member2", "Service"), HaveField("Writers", ConsistOf("karmada-controller-manager")))))
	})
})

func expectNamedNodesTwice(out string) {
	GinkgoHelper()
	wrote := func(writer, kind string) OmegaMatcher {
		return ContainElement(And(HaveField("Cluster", "member1"), HaveField("Writer", writer), HaveField("Kind", kind)))
	}
	result, err := reports.Read(out)
	Expect(err).NotTo(HaveOccurred())
	Expect(result.Backend).To(Equal("kind"))
	Expect(result.Scenarios).To(HaveLen(2))
	for _, entry := range result.Scenarios {
		Expect(entry.Status).To(Equal(judge.Passed), entry.Message)
		Expect(entry.Writes).To(wrote("karmada-controller-manager", "Deployment"))
		// managedFields would not say which of the controllers it was.
		Expect(entry.Writes).To(wrote("kube-controller-manager/replicaset-controller", "Pod"))
	}
}
