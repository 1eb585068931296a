package fakeclusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/fedrig/fedrig/fakeclusters/internal/karmada"
	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/internal/contexts"
	"github.com/fedrig/fedrig/internal/fault"
)

// existingCluster is a context of the user's kubeconfig. It has one user, so writers are told
// apart by their field managers, which follow the user agent.
type existingCluster struct{ config *rest.Config }

func (c existingCluster) Config(user pki.User) (*rest.Config, error) {
	config := rest.CopyConfig(c.config)
	config.UserAgent = user.Name
	return config, nil
}

func (existingCluster) AuditLogs() []string { return nil }

// existingRelease asks the control plane what it runs. Karmada does not publish its own version,
// so that is the one given in options, or the one that fedrig up left there, or unknown.
func existingRelease(ctx context.Context, options Options) (Release, error) {
	file, err := contexts.Load(options.Kubeconfig)
	if err != nil {
		return Release{}, err
	}
	config, err := file.Config(ControlPlane)
	if err != nil {
		return Release{}, err
	}
	config.Timeout = 15 * time.Second
	client, err := kube.NewClient(existingCluster{config})
	if err != nil {
		return Release{}, fault.BadInput("%s: %w", options.Kubeconfig, err)
	}
	version, err := client.Discovery().ServerVersion()
	if err != nil {
		return Release{}, fmt.Errorf("cannot reach the control plane of %s: %w", options.Kubeconfig, err)
	}
	release := Release{Karmada: options.Karmada, Kubernetes: version.GitVersion, Backend: Existing}
	system, err := client.CoreV1().Namespaces().Get(ctx, karmada.SystemNamespace, metav1.GetOptions{})
	if err == nil {
		release.Karmada = cmp.Or(release.Karmada, system.Annotations[karmada.VersionAnnotation])
	}
	release.Karmada = cmp.Or(release.Karmada, "unknown")
	return release, nil
}

// attach returns the federation of the user's kubeconfig. Closing it leaves the clusters running.
func attach(ctx context.Context, options Options) (*Federation, error) {
	release, err := existingRelease(ctx, options)
	if err != nil {
		return nil, err
	}
	f, err := newFederation(release, membersOf(options.Federation))
	if err != nil {
		return nil, err
	}
	if err := f.adopt(ctx, options.Kubeconfig); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Federation) adopt(ctx context.Context, path string) error {
	file, err := contexts.Load(path)
	if err != nil {
		return err
	}
	names := append([]string{ControlPlane}, f.members...)
	for _, name := range names {
		config, err := file.Config(name)
		if err != nil {
			return err
		}
		f.clusters[name] = existingCluster{config}
	}
	client, err := kube.NewClient(f.clusters[ControlPlane])
	if err != nil {
		return err
	}
	registered, err := karmada.ClusterNames(ctx, client)
	if err != nil {
		return fmt.Errorf("listing the members of %s: %w", path, err)
	}
	for _, name := range f.members {
		if f.joined[name] = slices.Contains(registered, name); !f.joined[name] {
			return fault.BadInput("the federation of %s has no member %s, only: %s", path, name, strings.Join(registered, ", "))
		}
	}
	content, err := file.Extract(names...)
	if err != nil {
		return err
	}
	return pki.WritePrivate(f.Kubeconfig(), content)
}
