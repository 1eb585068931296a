package kind

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"sigs.k8s.io/yaml"

	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/internal/engine"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

const (
	adminConf = `
clusters: [{name: c, cluster: {server: "https://node:6443"}}]
users: [{name: u, user: {client-certificate-data: Y2VydA==, client-key-data: a2V5}}]
contexts: [{name: x, context: {cluster: c, user: u}}]
`
	patience = 30 * time.Second
)

// standIn is the folder of testdata/docker, through which the real kind library runs to its end.
type standIn struct {
	*WithT
	dir string
}

func newStandIn(t *testing.T) standIn {
	s := standIn{NewWithT(t), t.TempDir()}
	scripts, err := filepath.Abs("testdata")
	s.Expect(err).NotTo(HaveOccurred())
	t.Setenv("PATH", scripts+":/usr/bin:/bin")
	t.Setenv("STANDIN", s.dir)
	t.Setenv("HOME", s.dir)
	t.Setenv("FEDRIG_CACHE", filepath.Join(s.dir, "cache"))
	t.Setenv("KUBECONFIG", filepath.Join(s.dir, "user", "config"))
	s.write("admin.conf", adminConf)
	s.write("port", "1234")
	s.write("version", "v1.35.0\n")
	return s
}

func (s standIn) write(name, content string) {
	file, err := os.OpenFile(filepath.Join(s.dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(file.WriteString(content)).To(Equal(len(content)))
	s.Expect(file.Close()).To(Succeed())
}

func (s standIn) read(elements ...string) string {
	content, _ := os.ReadFile(filepath.Join(s.dir, filepath.Join(elements...)))
	return string(content)
}

func (s standIn) list(folder string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(s.dir, folder))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (s standIn) create(ctx context.Context, plan Plan) *instance {
	c, err := create(ctx, plan)
	s.Expect(err).NotTo(HaveOccurred())
	return c
}

// kubeadm returns one document of the configuration that kind wrote to a node.
func (s standIn) kubeadm(node, kind string) gjson.Result {
	for document := range strings.SplitSeq(s.read("nodes", node, "kubeadm.conf"), "---\n") {
		content, err := yaml.YAMLToJSON([]byte(document))
		s.Expect(err).NotTo(HaveOccurred())
		if parsed := gjson.ParseBytes(content); parsed.Get("kind").Str == kind {
			return parsed
		}
	}
	return gjson.Result{}
}

func (s standIn) expectNothingLeft() {
	s.Expect(s.list("nodes")).To(BeEmpty())
	s.Expect(s.list("cache/kind/docker")).To(BeEmpty())
	s.Expect(filepath.Join(s.dir, "user")).NotTo(BeAnExistingFile(), "the user's kubeconfig was touched")
}

func planAt(index int) Plan { return Plan{engine: engine.Docker, image: "stand-in", index: index} }

func TestConfigurationAsKindWritesIt(t *testing.T) {
	// kubeadm's extraArgs are a map up to v1.35, and a list from v1.36 on.
	for version, argument := range map[string]func(string) string{
		"v1.35.0": func(name string) string { return "extraArgs." + name },
		"v1.37.0": func(name string) string { return `extraArgs.#(name=="` + name + `").value` },
	} {
		t.Run(version, func(t *testing.T) {
			s := newStandIn(t)
			s.Expect(os.WriteFile(filepath.Join(s.dir, "version"), []byte(version), 0o600)).To(Succeed())
			plans, err := Plans(engine.Docker, "stand-in:"+version, scenarios.Federation{Members: []scenarios.Member{
				{Name: "first"},
				{Name: "second", Nodes: scenarios.Nodes{{Name: "node-0"}, {Name: "007"}}, SchedulerProfiles: []scenarios.Object{{"schedulerName": "other"}}},
			}})
			s.Expect(err).NotTo(HaveOccurred())
			c := s.create(t.Context(), plans[1])

			s.Expect(s.kubeadm(c.name()+"-worker", "JoinConfiguration").Get("nodeRegistration.name").Raw).To(Equal(`"node-0"`))
			s.Expect(s.kubeadm(c.name()+"-worker2", "JoinConfiguration").Get("nodeRegistration.name").Raw).To(Equal(`"007"`))
			s.Expect(s.kubeadm(c.name()+"-worker2", "JoinConfiguration").Get("nodeRegistration.criSocket").Exists()).To(BeTrue())
			config := s.kubeadm(c.controlPlaneNode(), "ClusterConfiguration")
			for path, want := range map[string]string{
				"networking.podSubnet":                       "10.113.0.0/16",
				"networking.serviceSubnet":                   "10.32.16.0/20",
				"apiServer." + argument("audit-log-path"):    auditLog,
				"apiServer." + argument("audit-policy-file"): "/etc/fedrig/audit-policy.yaml",
				"apiServer.extraVolumes.#.mountPath":         `["/etc/fedrig","/var/log/fedrig"]`,
				"scheduler." + argument("config"):            "/etc/fedrig/scheduler.yaml",
				"scheduler.extraVolumes.#.mountPath":         `["/etc/fedrig"]`,
			} {
				s.Expect(config.Get(path).String()).To(Equal(want), path)
			}
			files := filepath.Join(c.dir, "files")
			s.Expect(s.read("nodes", c.controlPlaneNode(), "run")).To(And(
				ContainSubstring("--volume="+files+":/etc/fedrig:ro"), ContainSubstring("--publish=127.0.0.1:"), HaveSuffix(" stand-in:"+version+"\n")))
			s.Expect(os.ReadFile(filepath.Join(files, policyFile))).To(Equal(kube.AuditPolicy))
			s.Expect(os.ReadFile(filepath.Join(files, schedulerFile))).To(ContainSubstring("schedulerName: other"))

			access, err := c.Config(pki.Writer("under-test"))
			s.Expect(err).NotTo(HaveOccurred())
			s.Expect(access).To(And(HaveField("Host", "https://127.0.0.1:1234"), HaveField("Impersonate.UserName", "under-test")))
			s.Expect(c.kubeconfig()).NotTo(BeAnExistingFile(), "credentials were left in the cache")

			s.Expect(c.remove()).To(Succeed())
			s.expectNothingLeft()
		})
	}
}

func TestPlansRefuseWhatKindCannotHonour(t *testing.T) {
	for _, federation := range []scenarios.Federation{
		{Args: map[string][]string{"member1/kube-scheduler": {"--v=4"}}},
		{Members: []scenarios.Member{{Name: "member1", Nodes: scenarios.Nodes{{Name: "big", Capacity: scenarios.Capacity{"cpu": "64"}}}}}},
	} {
		if _, err := Plans(engine.Docker, "", federation); !fault.IsBadInput(err) {
			t.Errorf("%+v: got %v", federation, err)
		}
	}
}

func TestVersion(t *testing.T) {
	for image, want := range map[string]string{
		"node:v1.35.0": "v1.35.0", "localhost:5000/node:v1.36.0-rc.1@sha256:00": "v1.36.0-rc.1", "node:latest": "unknown", "node": "unknown",
	} {
		if got := Version(image); got != want {
			t.Errorf("%s: got %s, want %s", image, got, want)
		}
	}
}

func TestFailedCreationSaysWhyAndLeavesNothing(t *testing.T) {
	s := newStandIn(t)
	s.write("fail", "the kubelet is not healthy")
	s.Expect(create(t.Context(), planAt(0))).Error().To(MatchError(ContainSubstring("the kubelet is not healthy")))
	s.expectNothingLeft()
}

func TestInterruptedCreationLeavesNothing(t *testing.T) {
	s := newStandIn(t)
	s.write("hang", "")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ended := make(chan error, 1)
	go func() { _, err := create(ctx, planAt(0)); ended <- err }()
	s.Eventually(s.list, patience).WithArguments(".").Should(ContainElement("initialising"))
	interrupt()
	s.Eventually(ended, patience).Should(Receive(MatchError(context.Canceled)))
	s.Eventually(func() []string { return s.list("cache/kind/docker") }, patience).Should(BeEmpty())
	s.expectNothingLeft()
}

func TestOnlyTheClustersOfKilledRunsAreRemoved(t *testing.T) {
	s := newStandIn(t)
	killed, running := s.create(t.Context(), planAt(0)), s.create(t.Context(), planAt(1))
	s.Expect(os.WriteFile(killed.kubeconfig()+".lock", nil, 0o600)).To(Succeed())
	s.Expect(killed.owner.Unlock()).To(Succeed())
	const foreign = "fedrig-of-a-user-control-plane"
	s.Expect(os.Mkdir(filepath.Join(s.dir, "nodes", foreign), 0o700)).To(Succeed())

	s.Expect(MakeRoom(engine.Docker, nil)).To(Succeed())
	s.Expect(s.list("nodes")).To(ConsistOf(foreign, running.controlPlaneNode()))
	s.Expect(s.list("cache/kind/docker")).To(ConsistOf(running.name()))
	s.Expect(running.remove()).To(Succeed())
}

func TestPoolKeepsWhatFitsUntilItIsEmptied(t *testing.T) {
	s := newStandIn(t)
	remove := Keep()
	wanted, unwanted := s.create(t.Context(), planAt(0)), s.create(t.Context(), planAt(1))
	s.Expect(giveBack(wanted)).To(Succeed())
	s.Expect(giveBack(unwanted)).To(Succeed())
	s.Expect(MakeRoom(engine.Docker, []Plan{planAt(0)})).To(Succeed())
	s.Expect(s.list("nodes")).To(ConsistOf(wanted.controlPlaneNode()))

	s.Expect(takeIdle(planAt(1))).To(BeNil())
	s.Expect(takeIdle(planAt(0))).To(BeIdenticalTo(wanted))
	s.Expect(takeIdle(planAt(0))).To(BeNil())
	s.Expect(giveBack(wanted)).To(Succeed())
	s.Expect(remove()).To(Succeed())
	s.expectNothingLeft()

	s.Expect(giveBack(s.create(t.Context(), planAt(0)))).To(Succeed())
	s.expectNothingLeft()
}

func TestAuditLogIsFollowedFromNowOn(t *testing.T) {
	s := newStandIn(t)
	c := s.create(t.Context(), planAt(0))
	s.write("audit.log", "of an earlier scenario\n")
	stop, err := c.followAudit(t.Context(), filepath.Join(s.dir, "local.log"), func(err error) { t.Errorf("reported as lost: %v", err) })
	s.Expect(err).NotTo(HaveOccurred())
	s.write("audit.log", "first\nsec")
	s.Eventually(s.read, patience).WithArguments("local.log").Should(Equal("first\nsec"))
	s.write("audit.log", "ond\n")
	s.Eventually(s.read, patience).WithArguments("local.log").Should(Equal("first\nsecond\n"))
	stop()
	s.Expect(c.remove()).To(Succeed())
}

func TestLosingTheAuditLogIsReported(t *testing.T) {
	s := newStandIn(t)
	c := s.create(t.Context(), planAt(0))
	s.write("audit.log", "")
	s.Expect(os.WriteFile(filepath.Join(s.dir, "tail"), []byte("#!/bin/sh\necho the node has stopped >&2\n"), 0o700)).To(Succeed())
	t.Setenv("PATH", s.dir+":"+os.Getenv("PATH"))
	lost := make(chan error, 1)
	stop, err := c.followAudit(t.Context(), filepath.Join(s.dir, "local.log"), func(err error) { lost <- err })
	s.Expect(err).NotTo(HaveOccurred())
	s.Eventually(lost, patience).Should(Receive(MatchError(ContainSubstring("the node has stopped"))))
	stop()
	s.Expect(c.remove()).To(Succeed())
}

func TestOnlyNewObjectsCanBeCleanedAway(t *testing.T) {
	g := NewWithT(t)
	stock, added := objectKey{name: "stock"}, objectKey{name: "added"}
	pristine := inventory{stock: {"data": "a"}}
	g.Expect(pristine.surplus(inventory{stock: {"data": "a"}})).To(BeEmpty())
	g.Expect(pristine.surplus(inventory{stock: {"data": "a"}, added: {}})).To(ConsistOf(added))
	g.Expect(pristine.surplus(inventory{stock: {"data": "b"}})).Error().To(HaveOccurred())
	g.Expect(pristine.surplus(inventory{})).Error().To(HaveOccurred())
}
