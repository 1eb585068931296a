package karmada

import (
	"errors"
	"strings"

	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
	"github.com/fedrig/fedrig/scenarios"
)

// Link is a member's tie to the control plane. All traffic between them passes its relays, so
// that it can be cut while fedrig and the member's own controllers carry on.
type Link struct {
	plane   *Plane
	spec    scenarios.Member
	cluster kube.Cluster
	client  *kube.Client
	caPEM   []byte

	toMember, toPlane *proc.Relay
}

// NewLink prepares the link of a member that has yet to join.
func (p *Plane) NewLink(spec scenarios.Member, cluster kube.Cluster) (*Link, error) {
	config, err := cluster.Config(pki.Steps())
	if err != nil {
		return nil, err
	}
	l := &Link{plane: p, spec: spec, cluster: cluster, caPEM: config.CAData}
	if l.client, err = kube.NewClient(cluster); err != nil {
		return nil, err
	}
	if l.toMember, err = p.site.Group.NewRelay(strings.TrimPrefix(config.Host, "https://")); err != nil {
		return nil, err
	}
	l.toPlane, err = p.site.Group.NewRelay(p.Port.Address())
	return l, err
}

// Cut resets the link's connections and refuses new ones.
func (l *Link) Cut() error { return errors.Join(l.toMember.Close(), l.toPlane.Close()) }

// Restore undoes Cut.
func (l *Link) Restore() error { return errors.Join(l.toMember.Open(), l.toPlane.Open()) }

func (l *Link) pulls() bool { return l.spec.Mode == "pull" }

func (l *Link) endpoint() string { return "https://" + l.toMember.Port.Address() }
