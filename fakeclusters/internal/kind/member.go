package kind

import (
	"context"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/scenarios"
)

// Request asks for a member.
type Request struct {
	Plan Plan
	Spec scenarios.Member
	CRDs []*unstructured.Unstructured
	// AuditLog is the local file that is to receive the member's audit events.
	AuditLog string
	// Lost is told if they stop coming.
	Lost     func(error)
	Progress io.Writer
}

// Member is a kind cluster while one federation uses it.
type Member struct {
	*instance
	auditLog      string
	stopFollowing func()
}

// Start returns a member that is ready to join. It must be closed.
func Start(ctx context.Context, request Request) (*Member, error) {
	m := &Member{auditLog: request.AuditLog}
	if err := m.reuse(ctx, request); err != nil {
		return nil, err
	}
	var err error
	if m.instance == nil {
		_, _ = fmt.Fprintf(request.Progress, "Making a kind cluster for %s\n", request.Spec.Name)
		if m.instance, err = create(ctx, request.Plan); err != nil {
			return nil, fmt.Errorf("making a kind cluster for %s: %w", request.Spec.Name, err)
		}
	}
	if err := m.setUp(ctx, request); err != nil {
		return nil, errors.Join(fmt.Errorf("setting up %s: %w", request.Spec.Name, err), m.remove())
	}
	return m, nil
}

// reuse takes an idle cluster if one can be shown to be clean, and removes one that cannot.
func (m *Member) reuse(ctx context.Context, request Request) error {
	if m.instance = takeIdle(request.Plan); m.instance == nil {
		return nil
	}
	client, err := kube.NewClient(m)
	if err == nil {
		err = m.pristine.restore(ctx, client)
	}
	if err == nil {
		return nil
	}
	_, _ = fmt.Fprintf(request.Progress, "Not reusing the kind cluster of %s: %v\n", request.Spec.Name, err)
	spoilt := m.instance
	m.instance = nil
	return errors.Join(spoilt.remove(), context.Cause(ctx))
}

func (m *Member) setUp(ctx context.Context, request Request) error {
	client, err := kube.NewClient(m)
	if err != nil {
		return err
	}
	if err := awaitReady(ctx, client, m.plan.workers()); err != nil {
		return err
	}
	if m.pristine == nil {
		if len(m.plan.workers()) == 0 {
			err = reserveControlPlane(ctx, client, m.controlPlaneNode())
		}
		if err == nil {
			m.pristine, err = steadyInventory(ctx, client)
		}
		if err != nil {
			return err
		}
	}
	if err := markNodes(ctx, client, request.Spec.Nodes); err != nil {
		return err
	}
	if err := client.InstallCRDs(ctx, request.CRDs, true); err != nil {
		return err
	}
	m.stopFollowing, err = m.followAudit(ctx, m.auditLog, request.Lost)
	return err
}

// AuditLogs returns the local copy of the member's audit log.
func (m *Member) AuditLogs() []string { return []string{m.auditLog} }

// Close removes the cluster or, under Keep, leaves it for another federation.
func (m *Member) Close() error {
	m.stopFollowing()
	return giveBack(m.instance)
}
