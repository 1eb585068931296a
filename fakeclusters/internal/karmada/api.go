package karmada

import (
	"context"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
	"github.com/fedrig/fedrig/internal/await"
)

func (p *Plane) startAggregatedAPIServer(ctx context.Context) error {
	const program = binaries.AggregatedAPIServer
	ports, err := p.site.Group.Ports(1)
	if err != nil {
		return err
	}
	kubeconfig, err := p.site.Kubeconfig(Name, program, p)
	if err != nil {
		return err
	}
	serving, err := p.site.ServingFlags(Name, program, ports[0], program+"."+SystemNamespace+".svc")
	if err != nil {
		return err
	}
	audit, err := p.site.AuditFlags(Name, program, p.AuditLogs()[1], kube.AuditPolicy)
	if err != nil {
		return err
	}
	// It reads the front proxy's authority from here, once, as it starts.
	err = await.Until(ctx, func(ctx context.Context) error {
		_, err := p.client.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, "extension-apiserver-authentication", metav1.GetOptions{})
		return err
	})
	if err != nil {
		return err
	}
	spec := p.site.OnEtcd(p.spec(Name, program, slices.Concat(serving, audit, []string{
		"--kubeconfig=" + kubeconfig, "--authentication-kubeconfig=" + kubeconfig, "--authorization-kubeconfig=" + kubeconfig,
	})))
	spec.Ready = proc.Probe(p.site.HTTP, "https://"+ports[0].Address()+"/livez")
	if err := p.site.Group.Start(ctx, spec); err != nil {
		return err
	}

	err = p.client.Ensure(ctx, loopbackService(program), &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apiregistration.k8s.io/v1",
		"kind":       "APIService",
		"metadata":   map[string]any{"name": clusterResource.Version + "." + clusterResource.Group},
		"spec": map[string]any{
			"group": clusterResource.Group, "version": clusterResource.Version,
			"groupPriorityMinimum": int64(2000), "versionPriority": int64(10),
			"caBundle": p.caBundle(),
			"service":  map[string]any{"namespace": SystemNamespace, "name": program, "port": int64(ports[0])},
		},
	}})
	if err != nil {
		return err
	}
	return await.Until(ctx, func(ctx context.Context) error {
		if _, err := p.client.Dynamic.Resource(clusterResource).List(ctx, metav1.ListOptions{}); err != nil {
			return err
		}
		// Controllers learn their kinds from aggregated discovery, which follows a moment later.
		_, lists, err := p.client.Discovery().ServerGroupsAndResources()
		if !slices.ContainsFunc(lists, func(list *metav1.APIResourceList) bool {
			return list.GroupVersion == clusterResource.GroupVersion().String() && len(list.APIResources) > 0
		}) {
			return fmt.Errorf("%s is not in discovery: %w", clusterResource.Group, err)
		}
		return nil
	})
}

// startWebhook starts the webhook and installs the configurations that call it.
func (p *Plane) startWebhook(ctx context.Context, port proc.Port) error {
	const program = binaries.Webhook
	ports, err := p.site.Group.Ports(2)
	if err != nil {
		return err
	}
	kubeconfig, err := p.site.Kubeconfig(Name, program, p)
	if err != nil {
		return err
	}
	files, err := p.site.CA.IssueFiles(p.site.Group.Path(Name, "webhook", "tls"), pki.User{Name: program})
	if err != nil {
		return err
	}
	spec := p.spec(Name, program, []string{
		"--kubeconfig=" + kubeconfig, "--cert-dir=" + filepath.Dir(files.Cert),
		"--bind-address=" + proc.Loopback, "--secure-port=" + port.String(),
		"--health-probe-bind-address=" + ports[0].Address(), "--metrics-bind-address=" + ports[1].Address(),
	})
	spec.Ready = proc.Probe(p.site.HTTP, "https://"+port.Address()+"/readyz/")
	if err := p.site.Group.Start(ctx, spec); err != nil {
		return err
	}
	configurations, err := p.webhookConfigurations(port)
	if err != nil {
		return err
	}
	for _, configuration := range configurations {
		if err := p.client.Ensure(ctx, configuration); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plane) caBundle() string { return base64.StdEncoding.EncodeToString(p.site.CA.PEM) }

// loopbackService is how one of Karmada's programs is told where another listens.
func loopbackService(name string, ports ...corev1.ServicePort) *corev1.Service {
	return &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{Namespace: SystemNamespace, Name: name},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "localhost", Ports: ports},
	}
}

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: name}}
}
