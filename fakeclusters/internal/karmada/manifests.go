package karmada

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
	"github.com/fedrig/fedrig/internal/await"
)

// Where a release keeps them.
const (
	crdBases             = "charts/karmada/_crds/bases/"
	crdPatches           = "charts/karmada/_crds/patches/"
	webhookConfiguration = "artifacts/deploy/webhook-configuration.yaml"
)

// finishCRDs points the release's CRDs at the conversion webhook, and installs the scenario's.
func (p *Plane) finishCRDs(ctx context.Context, webhook proc.Port) error {
	patches, err := decodeManifests(p.pointedAt(webhook, p.manifestsUnder(crdPatches)))
	if err != nil {
		return err
	}
	if err := p.client.PatchCRDs(ctx, patches); err != nil {
		return err
	}
	if err := p.client.InstallCRDs(ctx, p.CRDs, true); err != nil {
		return err
	}
	return await.Until(ctx, p.listEachKind)
}

// listEachKind has the API server open the storage of Karmada's CRDs. It does so on the first
// request for one, and if that is a controller's watch, tells it to come back in a second.
func (p *Plane) listEachKind(ctx context.Context) error {
	// The aggregated API server's group may still be failing.
	_, lists, err := p.client.Discovery().ServerGroupsAndResources()
	if len(lists) == 0 {
		return err
	}
	for _, list := range lists {
		version, _ := schema.ParseGroupVersion(list.GroupVersion)
		if !strings.HasSuffix(version.Group, ".karmada.io") || version.Group == clusterResource.Group {
			continue
		}
		for _, resource := range list.APIResources {
			if !slices.Contains(resource.Verbs, "list") {
				continue
			}
			if _, err := p.client.Dynamic.Resource(version.WithResource(resource.Name)).List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plane) webhookConfigurations(webhook proc.Port) ([]*unstructured.Unstructured, error) {
	text, found := p.manifests[webhookConfiguration]
	if !found {
		return nil, fmt.Errorf("this release of Karmada has no %s", webhookConfiguration)
	}
	return decodeManifests(p.pointedAt(webhook, []string{text}))
}

func (p *Plane) manifestsUnder(folder string) (texts []string) {
	for _, path := range slices.Sorted(maps.Keys(p.manifests)) {
		if strings.HasPrefix(path, folder) {
			texts = append(texts, p.manifests[path])
		}
	}
	return texts
}

// pointedAt rewrites what calls the webhook so that it does so on loopback.
func (p *Plane) pointedAt(webhook proc.Port, texts []string) (pointed []string) {
	replacer := strings.NewReplacer(
		"{{caBundle}}", p.caBundle(),
		"{{name}}.{{namespace}}.svc:443", webhook.Address(),
		"karmada-webhook.karmada-system.svc:443", webhook.Address(),
	)
	for _, text := range texts {
		pointed = append(pointed, replacer.Replace(text))
	}
	return pointed
}

func decodeManifests(texts []string) ([]*unstructured.Unstructured, error) {
	objects, err := kube.Decode(strings.Join(texts, "\n---\n"))
	if err != nil {
		return nil, fmt.Errorf("reading Karmada's manifests: %w", err)
	}
	return objects, nil
}
