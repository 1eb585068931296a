package fakeclusters

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
)

func TestLoadAfterLeavesOutOnlyTheControllerManagersThatWereIdle(t *testing.T) {
	g := NewWithT(t)
	group, err := proc.NewGroup()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = group.Close() })
	// Each is given a power of ten, so that the sum tells which were read.
	for _, controller := range []struct {
		cluster, program string
		added, done      int
	}{
		{ControlPlane, binaries.ControllerManager, 1, 1},
		{"member1", binaries.KubeControllerManager, 10, 10},
		{"member10", binaries.KubeControllerManager, 100, 99},
	} {
		metrics := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, "workqueue_adds_total{name=\"work\"} %d\nworkqueue_work_duration_seconds_count{name=\"work\"} %d\n", controller.added, controller.done)
		}))
		t.Cleanup(metrics.Close)
		g.Expect(group.Start(t.Context(), proc.Spec{
			Cluster: controller.cluster, Program: binaries.Program{Name: controller.program, Path: "/bin/sleep"}, Args: []string{"60"},
			Queues: &proc.Metrics{Client: metrics.Client(), URL: metrics.URL},
		})).To(Succeed())
	}
	federation, busy := &Federation{group: group, release: Release{Backend: Fake}}, []string{"member10/kube-controller-manager: work"}

	all, err := federation.Load(t.Context())
	g.Expect(all, err).To(Equal(Load{Given: 111, Busy: busy}))
	g.Expect(federation.LoadAfter(t.Context(), all)).To(Equal(Load{Given: 101, Busy: busy}))
	g.Expect(federation.LoadAfter(t.Context(), Load{})).To(Equal(Load{Given: 1}))
}
