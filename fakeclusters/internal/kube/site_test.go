package kube

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
)

func TestTheUsersFlagsWin(t *testing.T) {
	const program = binaries.KubeControllerManager
	g, site := NewWithT(t), Site{UserArgs: map[string][]string{program: {"--controllers=-job"}, "member1/" + program: {"--v=4"}}}
	ours := []string{"--controllers=job", "--v=0"}
	g.Expect(site.Spec("member1", program, ours).Args).To(HaveExactElements("--controllers=-job", "--controllers=job", "--v=0", "--controllers=-job", "--v=4"))
	g.Expect(site.Spec("member2", program, ours).Args).NotTo(ContainElement("--v=4"))
	g.Expect(site.Spec(ControlPlane, program, ours).Args).To(Equal(ours))
}

func TestAnAPIServerFindsTheUsersFilesFromItsOwnFolder(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	t.Chdir(dir)
	g.Expect(os.WriteFile("4", nil, 0o600)).To(Succeed())
	site := Site{Group: &proc.Group{Dir: "/run"}, UserArgs: map[string][]string{
		binaries.KubeAPIServer: {"--a-file=4", "--b-config", "4", "--v=4", "--runtime-config=api/all=true"},
	}}
	spec, file := site.OnEtcd(site.Spec("member1", binaries.KubeAPIServer, nil)), filepath.Join(dir, "4")
	g.Expect(spec.Dir).To(Equal("/run"))
	g.Expect(spec.Args).To(HaveExactElements("--etcd-servers="+etcdSocket, "--etcd-prefix=/member1",
		"--a-file="+file, "--b-config", file, "--v=4", "--runtime-config=api/all=true"))
	g.Expect(site.Spec("member1", binaries.KubeScheduler, nil).Dir).To(BeEmpty())
}

func TestKarmadasProgramsInAMemberAreNotTuned(t *testing.T) {
	g, site := NewWithT(t), Site{MemberEnv: []string{"GOGC=40"}}
	g.Expect(site.Spec("member1", binaries.KubeScheduler, nil).Env).To(ConsistOf("GOGC=40"))
	g.Expect(site.Spec("member1", binaries.Agent, nil).Env).To(BeEmpty())
}
