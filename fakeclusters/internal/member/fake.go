// Package member runs fake member clusters: a real API server, controller manager and scheduler,
// with simulated nodes.
package member

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/scenarios"
)

// The controllers left out serve clouds, real kubelets or certificates.
var controllerNames = []string{
	"clusterrole-aggregation", "cronjob", "daemonset", "deployment", "disruption", "endpoint", "endpointslice",
	"endpointslicemirroring", "garbagecollector", "horizontalpodautoscaling", "job", "namespace", "nodelifecycle",
	"persistentvolume-binder", "podgc", "pv-protection", "pvc-protection", "replicaset", "replicationcontroller",
	"resourcequota", "root-ca-cert-publisher", "serviceaccount", "serviceaccount-token", "statefulset", "ttl-after-finished",
}

// Ranges returns the pod and service ranges of the member at index, which no other cluster shares.
func Ranges(index int) (pods, services netip.Prefix) {
	pods = netip.PrefixFrom(netip.AddrFrom4([4]byte{10, byte(112 + index), 0, 0}), 16)
	services = netip.PrefixFrom(netip.AddrFrom4([4]byte{10, byte(32 + index/16), byte(index % 16 * 16), 0}), 20)
	return pods, services
}

// Tuning returns the flags in which a member's controller manager differs from a stock one.
func Tuning(program binaries.Program) []string {
	names := controllerNames
	if strings.Contains(program.Help, "taint-eviction-controller") {
		names = append(slices.Clone(names), "taint-eviction-controller")
	}
	return []string{
		"--controllers=" + strings.Join(names, ","),
		// Simulated nodes send no heartbeats, and a change of theirs is noticed within a second.
		"--node-monitor-grace-period=8760h", "--node-monitor-period=500ms",
	}
}

// Env returns the environment of members' programs.
func Env(members int) []string {
	// Threads beyond a member's share of the cores only wake to look for work.
	env := []string{fmt.Sprint("GOMAXPROCS=", max(1, runtime.GOMAXPROCS(0)/members))}
	// These save a quarter of a member's memory. One that the user has set is left alone.
	for _, setting := range []string{"GOGC=40", "GODEBUG=memprofilerate=0"} {
		if name, _, _ := strings.Cut(setting, "="); os.Getenv(name) == "" {
			env = append(env, setting)
		}
	}
	return env
}

// TimerSlack returns how late the timers of members' programs may be. An idle member wakes 450
// times a second, which in a large fleet takes most of a core. The slack must stay well below the
// silence that counts as rest.
func TimerSlack(members int) time.Duration {
	const affordablePerCore = 5
	if runtime.GOOS != "linux" || members <= affordablePerCore*runtime.GOMAXPROCS(0) {
		return 0
	}
	return 50 * time.Millisecond
}

// StartAPIServer starts a fake member as far as it must be up for objects to be written to it.
func StartAPIServer(ctx context.Context, site *kube.Site, name string, index int) (*kube.APIServer, error) {
	server, err := site.NewAPIServer(name)
	if err != nil {
		return nil, err
	}
	config, err := server.Config(pki.Writer("kwok"))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(site.Group.LogPath(name), 0o700); err != nil {
		return nil, err
	}
	log, err := os.Create(site.Group.LogPath(name, "kwok.log"))
	if err != nil {
		return nil, err
	}
	site.Group.Own(log)
	pods, services := Ranges(index)
	nodes := &kubelet{config: config, log: log, pods: pods, addresses: map[string]netip.Addr{}}
	seed := server.Seed()
	planted, err := seed.Plant(ctx)
	if err != nil {
		return nil, err
	}
	// KWOK lives and dies with the API server, so that it needs no back-off to find it again.
	err = server.Start(ctx, kube.AuditPolicy, []string{fmt.Sprint("--service-cluster-ip-range=", services)}, nodes.start)
	if err == nil && !planted {
		err = seed.Gather(ctx)
	}
	return server, err
}

// StartWorkloads starts what makes pods run on the member, and waits until its nodes can take them.
func StartWorkloads(ctx context.Context, site *kube.Site, server *kube.APIServer, spec scenarios.Member) error {
	client, err := kube.NewClient(server)
	if err != nil {
		return err
	}
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return server.StartScheduler(ctx, spec.SchedulerProfiles) })
	tasks.Go(func() error {
		if err := createNodes(ctx, client, spec.Nodes); err != nil {
			return err
		}
		if err := server.StartControllerManager(ctx, Tuning(site.Programs[binaries.KubeControllerManager])...); err != nil {
			return err
		}
		return awaitNodes(ctx, client, spec.Nodes)
	})
	return tasks.Wait()
}
