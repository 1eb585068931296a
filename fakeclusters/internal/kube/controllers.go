package kube

import (
	"context"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
)

// component returns the spec of a controller manager or scheduler, and the URL that it serves.
func (a *APIServer) component(program string, args []string) (proc.Spec, string, error) {
	ports, err := a.site.Group.Ports(1)
	if err != nil {
		return proc.Spec{}, "", err
	}
	serving, err := a.site.ServingFlags(a.Name, program, ports[0])
	common := []string{"--leader-elect=false", "--profiling=false", "--authorization-always-allow-paths=/healthz,/metrics"}
	return a.site.Spec(a.Name, program, slices.Concat(serving, common, args)), "https://" + ports[0].Address(), err
}

// StartControllerManager runs the cluster's kube-controller-manager.
func (a *APIServer) StartControllerManager(ctx context.Context, args ...string) error {
	kubeconfig, err := a.site.Kubeconfig(a.Name, binaries.KubeControllerManager, a)
	if err != nil {
		return err
	}
	spec, url, err := a.component(binaries.KubeControllerManager, append([]string{
		"--kubeconfig=" + kubeconfig, "--root-ca-file=" + a.site.CA.File,
		"--service-account-private-key-file=" + a.serviceAccountKey(),
		"--flex-volume-plugin-dir=" + a.site.Group.Path(a.Name, "volume-plugins"),
	}, args...))
	if err != nil {
		return err
	}
	spec.Queues = &proc.Metrics{Client: a.site.HTTP, URL: url + "/metrics"}
	spec.Ready = spec.Queues.Working
	return a.site.Group.Start(ctx, spec)
}

// StartScheduler runs the cluster's kube-scheduler with the given profiles, or the stock one.
func (a *APIServer) StartScheduler(ctx context.Context, profiles []map[string]any) error {
	kubeconfig, err := a.site.Kubeconfig(a.Name, binaries.KubeScheduler, a)
	if err != nil {
		return err
	}
	config, err := yaml.Marshal(map[string]any{
		"apiVersion":       "kubescheduler.config.k8s.io/v1",
		"kind":             "KubeSchedulerConfiguration",
		"clientConnection": map[string]string{"kubeconfig": kubeconfig},
		"profiles":         profiles,
	})
	if err != nil {
		return err
	}
	path := a.site.Group.Path(a.Name, "scheduler-config.yaml")
	if err := pki.WritePrivate(path, config); err != nil {
		return err
	}
	spec, url, err := a.component(binaries.KubeScheduler, []string{"--config=" + path})
	if err != nil {
		return err
	}
	spec.UserArgs = spec.UserArgs || len(profiles) > 0
	spec.Ready = proc.Probe(a.site.HTTP, url+"/healthz")
	return a.site.Group.Start(ctx, spec)
}
