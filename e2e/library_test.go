package e2e_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/fedrig/fedrig/harness"
	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/matchers"
	"github.com/fedrig/fedrig/scenarios"
)

const propagatedService = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec: {resourceSelectors: [{apiVersion: v1, kind: Service}], placement: {}}
---
apiVersion: v1
kind: Service
metadata: {name: web, labels: {owner: karmada}}
spec: {ports: [{port: 80}]}
`

// claimServices is a small controller that wants every Service labelled as its own. It gives up
// after a few rounds.
func claimServices(ctx context.Context, services typedcorev1.ServiceInterface, rounds int) {
	GinkgoHelper()
	changes, err := services.Watch(ctx, metav1.ListOptions{TimeoutSeconds: new(int64(60))})
	Expect(err).NotTo(HaveOccurred())
	defer changes.Stop()
	for event := range changes.ResultChan() {
		if service := event.Object.(*corev1.Service); service.Labels["owner"] != "me" {
			_, err := services.Patch(ctx, service.Name, types.MergePatchType, []byte(`{"metadata":{"labels":{"owner":"me"}}}`), metav1.PatchOptions{})
			Expect(err).NotTo(HaveOccurred())
			if rounds--; rounds == 0 {
				return
			}
		}
	}
	Fail("Karmada did not take the label back")
}

// startOneMember returns a session on a federation of one member, which is closed with the spec.
func startOneMember(ctx context.Context) *harness.Session {
	GinkgoHelper()
	var options harness.Options
	options.Federation.Members = []scenarios.Member{{Name: "member1"}}
	session, err := harness.Start(ctx, options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(session.Close)
	return session
}

var _ = Describe("the library", Label("library"), func() {
	It("names a controller that fights Karmada", func(ctx context.Context) {
		session := startOneMember(ctx)
		Expect(session.Apply(ctx, "karmada", propagatedService)).To(Succeed())
		Expect(session).To(matchers.HaveNoChurn())

		config, err := session.ConfigFor("member1", "my-controller")
		Expect(err).NotTo(HaveOccurred())
		claimServices(ctx, kubernetes.NewForConfigOrDie(config).CoreV1().Services(session.Namespace()), 4)

		Expect(session).To(matchers.HaveFinding(judge.Fight, "my-controller", "karmada-controller-manager"))
		failure := InterceptGomegaFailure(func() { Expect(session).To(matchers.HaveNoChurn()) })
		Expect(failure).To(MatchError(And(ContainSubstring("my-controller"), ContainSubstring("/metadata/labels/owner"))))
	})

	It("serves a separate module", Label("slow"), func(ctx context.Context) {
		root, err := filepath.Abs("..")
		Expect(err).NotTo(HaveOccurred())
		dir := GinkgoT().TempDir()
		Expect(os.CopyFS(dir, os.DirFS("testdata/consumer"))).To(Succeed())
		sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o600)).To(Succeed())
		for _, command := range [][]string{
			{"go", "mod", "init", "example.com/consumer"},
			{"go", "mod", "edit", "-require", "github.com/fedrig/fedrig@v0.0.0", "-replace", "github.com/fedrig/fedrig=" + root},
		} {
			runIn(ctx, dir, nil, command...)
		}
		Expect(runIn(ctx, dir, nil, "go", "test", "-mod=mod", "-v", ".")).To(gbytes.Say("--- PASS: TestServiceStaysPut"))
	})
})

// runIn runs a command that must succeed.
func runIn(ctx context.Context, dir string, env []string, command ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	session := awaitExit(ctx, launch(cmd))
	Expect(session.ExitCode()).To(Equal(0), strings.Join(command, " "))
	return session
}
