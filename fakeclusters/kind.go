package fakeclusters

import (
	"context"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fedrig/fedrig/fakeclusters/internal/kind"
	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/scenarios"
)

// kindAllowance is the time that a start gets for pulling the node image and making the clusters.
const kindAllowance = 15 * time.Minute

// KeepKindClusters has federations leave their kind clusters to later ones, until the returned
// function removes them. A cluster is reused only if it can be shown to be as it was made.
func KeepKindClusters() (remove func() error) { return kind.Keep() }

// kindMembers returns what starts each member as a kind cluster.
func (f *Federation) kindMembers(engine string, options Options, spec scenarios.Federation) (memberStarter, error) {
	plans, err := kind.Plans(engine, options.NodeImage, spec)
	if err != nil {
		return nil, err
	}
	if err := kind.MakeRoom(engine, plans); err != nil {
		return nil, err
	}
	progress := options.Progress
	if progress == nil {
		progress = io.Discard
	}
	return func(ctx context.Context, _ *kube.Site, member scenarios.Member, index int, crds []*unstructured.Unstructured) (kube.Cluster, error) {
		cluster, err := kind.Start(ctx, kind.Request{
			Plan: plans[index], Spec: member, CRDs: crds,
			AuditLog: f.group.LogPath(member.Name, "audit.log"), Lost: f.end, Progress: progress,
		})
		if err != nil {
			return nil, err
		}
		f.group.Own(cluster)
		return cluster, nil
	}, nil
}
