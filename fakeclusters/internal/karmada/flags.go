package karmada

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
	"github.com/fedrig/fedrig/internal/fault"
)

// CheckGates refuses a feature gate that none of the Karmada programs knows.
func CheckGates(programs map[string]binaries.Program, release string, gates map[string]bool) error {
	for _, gate := range slices.Sorted(maps.Keys(gates)) {
		known := false
		for name, program := range programs {
			known = known || strings.HasPrefix(name, "karmada-") && program.HasGate(gate)
		}
		if !known {
			return fault.BadInput("federation.featureGates: no component of Karmada %s knows %s", release, gate)
		}
	}
	return nil
}

var controllersFlag = regexp.MustCompile(`--controllers=\S+`)

// Tuning returns, by program, the flags in which fedrig departs from the release's defaults. They
// shorten timers that would otherwise act long after a step has come to rest.
func (p *Plane) Tuning() map[string][]string {
	// Each round reads a member's whole discovery, which a large fleet cannot afford as often.
	frequency := min(10, 2+p.Members/5)
	status := []string{fmt.Sprintf("--cluster-status-update-frequency=%ds", frequency), "--cluster-success-threshold=2s", "--cluster-failure-threshold=2s"}
	// At start the detector retries every object that no policy matches. With the stock burst of 100
	// that holds the retries of a scenario's own objects back for ten seconds, unseen by rest.
	manager := append(slices.Clone(status), "--rate-limiter-bucket-size=10000")
	tuning := map[string][]string{
		binaries.ControllerManager:     manager,
		binaries.KubeControllerManager: controllersFlag.FindAllString(p.manifests["artifacts/deploy/kube-controller-manager.yaml"], 1),
	}
	if _, used := p.site.Programs[binaries.Agent]; used {
		tuning[binaries.Agent] = status
	}
	if p.Estimators {
		tuning[binaries.Scheduler] = []string{"--enable-scheduler-estimator=true"}
	}
	if p.Descheduler {
		tuning[binaries.Descheduler] = []string{"--descheduling-interval=2s", "--unschedulable-threshold=3s"}
	}
	return tuning
}

// spec adds to args the tuning and the gates that the program knows.
func (p *Plane) spec(cluster, name string, args []string) proc.Spec {
	program := p.site.Programs[name]
	var gates []string
	for _, gate := range slices.Sorted(maps.Keys(p.Gates)) {
		if program.HasGate(gate) {
			gates = append(gates, fmt.Sprint(gate, "=", p.Gates[gate]))
		}
	}
	if len(gates) > 0 {
		args = append(args, "--feature-gates="+strings.Join(gates, ","))
	}
	return p.site.Spec(cluster, name, slices.Concat(args, p.Tuning()[name]))
}

// controllerSpec is spec for a program that serves nothing but its health and metrics.
func (p *Plane) controllerSpec(cluster, name string, args []string) (proc.Spec, error) {
	ports, err := p.site.Group.Ports(2)
	if err != nil {
		return proc.Spec{}, err
	}
	program, health, metrics := p.site.Programs[name], ports[0], ports[0]
	if program.HasFlag("health-probe-bind-address") {
		args = append(args, "--health-probe-bind-address="+health.Address())
	} else {
		args = append(args, "--bind-address="+proc.Loopback, "--secure-port="+health.String())
	}
	if program.HasFlag("metrics-bind-address") {
		metrics = ports[1]
		args = append(args, "--metrics-bind-address="+metrics.Address())
	}
	if program.HasFlag("leader-elect") {
		// A killed leader's lease would hold up its successor.
		args = append(args, "--leader-elect=false")
	}
	spec := p.spec(cluster, name, args)
	spec.Ready = proc.Probe(p.site.HTTP, "http://"+health.Address()+"/healthz")
	queues := &proc.Metrics{Client: p.site.HTTP, URL: "http://" + metrics.Address() + "/metrics"}
	switch name {
	case binaries.Scheduler:
		spec.Queues = queues
		spec.Ready = proc.Probe(p.site.HTTP, queues.URL)
	case binaries.ControllerManager, binaries.Agent:
		spec.Queues = queues
		spec.Ready = queues.Working
	}
	return spec, nil
}
