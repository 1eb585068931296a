package kube

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
)

func TestTheUsersFlagsWin(t *testing.T) {
	const program = binaries.KubeControllerManager
	g, site := NewWithT(t), Site{UserArgs: map[string][]string{program: {"--controllers=-job"}, "member1/" + program: {"--v=4"}}}
	ours := []string{"--controllers=job", "--v=0"}
	g.Expect(site.Spec("member1", program, ours).Args).To(HaveExactElements("--controllers=-job", "--controllers=job", "--v=0", "--controllers=-job", "--v=4"))
	g.Expect(site.Spec("member2", program, ours).Args).NotTo(ContainElement("--v=4"))
	g.Expect(site.Spec(ControlPlane, program, ours).Args).To(Equal(ours))
}
