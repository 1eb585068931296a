// Package karmada runs Karmada's control plane and joins members to it. Every difference between
// releases is here, and is read from the programs' own help and manifests where that can be done.
package karmada

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/internal/await"
)

// Name is the control plane's name among the clusters.
const Name = kube.ControlPlane

// SystemNamespace is Karmada's own. Its VersionAnnotation tells a later run which release this is.
const (
	SystemNamespace   = "karmada-system"
	VersionAnnotation = "fedrig.io/karmada-version"
)

// Settings are what a scenario chooses of the control plane.
type Settings struct {
	Gates map[string]bool
	CRDs  []*unstructured.Unstructured
	// Estimators and Descheduler switch those components on.
	Estimators, Descheduler bool
	// Members is how many there will be.
	Members int
}

// Plane is a running control plane.
type Plane struct {
	*kube.APIServer
	Settings
	site      *kube.Site
	manifests binaries.Manifests
	client    *kube.Client
}

// StartPlane starts everything that serves Karmada's API, but none of the controllers.
func StartPlane(ctx context.Context, site *kube.Site, set *binaries.Set, settings Settings) (*Plane, error) {
	p := &Plane{Settings: settings, site: site, manifests: set.Manifests}
	var err error
	if p.APIServer, err = site.NewAPIServer(Name); err != nil {
		return nil, err
	}
	if p.client, err = kube.NewClient(p); err != nil {
		return nil, err
	}
	seed := p.Seed(p.manifestsUnder(crdBases)...)
	planted, err := seed.Plant(ctx)
	if err != nil {
		return nil, err
	}
	tasks, ctx := errgroup.WithContext(ctx)
	if planted {
		// It serves a second before it is ready, and is idle meanwhile.
		tasks.Go(func() error { return p.startAPIServer(ctx) })
	} else if err := p.startUnseeded(ctx, seed); err != nil {
		return nil, err
	}
	tasks.Go(func() error { return p.startServices(ctx, set.Karmada) })
	return p, tasks.Wait()
}

func (p *Plane) startUnseeded(ctx context.Context, seed kube.Seed) error {
	crds, err := decodeManifests(p.manifestsUnder(crdBases))
	if err != nil {
		return err
	}
	if err := p.startAPIServer(ctx); err != nil {
		return err
	}
	if err := p.client.InstallCRDs(ctx, crds, false); err != nil {
		return err
	}
	return seed.Gather(ctx)
}

// startServices starts what the API server calls, as soon as it serves.
func (p *Plane) startServices(ctx context.Context, release string) error {
	webhook, err := p.site.Group.Ports(1)
	if err != nil {
		return err
	}
	err = await.Until(ctx, func(ctx context.Context) error {
		return p.client.Discovery().RESTClient().Get().AbsPath("/readyz/poststarthook/crd-informer-synced").Do(ctx).Error()
	})
	if err != nil {
		return err
	}
	system := namespace(SystemNamespace)
	system.Annotations = map[string]string{VersionAnnotation: release}
	if err := p.client.Ensure(ctx, system, namespace(clusterNamespace)); err != nil {
		return err
	}
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return p.startAggregatedAPIServer(ctx) })
	tasks.Go(func() error {
		if err := p.finishCRDs(ctx, webhook[0]); err != nil {
			return err
		}
		return p.startWebhook(ctx, webhook[0])
	})
	return tasks.Wait()
}

// AuditLogs returns the logs of both API servers: only the aggregated one sees a Cluster's body.
func (p *Plane) AuditLogs() []string {
	return append(p.APIServer.AuditLogs(), p.site.Group.LogPath(Name, "audit-clusters.log"))
}

func (p *Plane) startAPIServer(ctx context.Context) error {
	proxyCA, err := pki.NewAuthority(p.site.Group.Path("shared.pki"), "front-proxy-ca")
	if err != nil {
		return err
	}
	proxy, err := proxyCA.IssueFiles(p.site.Group.Path(Name, "front-proxy"), pki.User{Name: "front-proxy-client"})
	if err != nil {
		return err
	}
	policy := bytes.Replace(kube.AuditPolicy, []byte("rules:\n"),
		[]byte("rules:\n  - {level: None, resources: [{group: cluster.karmada.io}]}\n"), 1)
	return p.Start(ctx, policy, []string{
		"--service-cluster-ip-range=10.96.0.0/12",
		"--disable-admission-plugins=StorageObjectInUseProtection,ServiceAccount",
		"--proxy-client-cert-file=" + proxy.Cert, "--proxy-client-key-file=" + proxy.Key,
		"--requestheader-client-ca-file=" + proxyCA.File, "--requestheader-allowed-names=front-proxy-client",
		"--requestheader-username-headers=X-Remote-User", "--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
	}, nil)
}

// StartControllers starts what acts on the API. The kinds that they should propagate must be
// served by now: Karmada looks for new ones only every 30 seconds.
func (p *Plane) StartControllers(ctx context.Context) error {
	programs := []string{binaries.ControllerManager, binaries.Scheduler}
	if p.Descheduler {
		programs = append(programs, binaries.Descheduler)
	}
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return p.StartControllerManager(ctx, p.Tuning()[binaries.KubeControllerManager]...) })
	for _, program := range programs {
		tasks.Go(func() error {
			kubeconfig, err := p.site.Kubeconfig(Name, program, p)
			if err != nil {
				return err
			}
			estimator, err := p.estimatorClientFlags(program)
			if err != nil {
				return err
			}
			spec, err := p.controllerSpec(Name, program, slices.Concat(estimator, []string{"--kubeconfig=" + kubeconfig}))
			if err != nil {
				return err
			}
			return p.site.Group.Start(ctx, spec)
		})
	}
	return tasks.Wait()
}
