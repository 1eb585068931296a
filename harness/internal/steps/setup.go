package steps

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/internal/interpreter"
	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

// Prepare makes the scenario's namespace ready in every joined member, and serves its interpreters.
func (e *Executor) Prepare(ctx context.Context, interpreters []scenarios.Interpreter) error {
	ctx, cancel := e.limit(ctx, 0)
	defer cancel()
	e.saved, e.stopped = map[string][]scenarios.Object{}, map[string]bool{}
	if err := e.connect(); err != nil {
		return err
	}
	if len(interpreters) > 0 {
		var expanded []scenarios.Interpreter
		for _, written := range interpreters {
			expanded = append(expanded, written.Expand(e.Namespace))
		}
		var err error
		if e.interpreter, err = interpreter.Start(expanded); err != nil {
			return err
		}
		configuration := e.interpreter.Configuration()
		t, err := e.controlPlane().locate(ctx, configuration, "")
		if err == nil {
			_, err = e.put(ctx, t, configuration, createNew)
		}
		if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
			return fault.BadInput("spec.interpreters: %w", err)
		}
		if err != nil {
			return fmt.Errorf("registering the interpreter webhook: %w", err)
		}
	}
	if err := e.ensureNamespace(ctx, e.controlPlane(), e.Namespace); err != nil {
		return err
	}
	for _, member := range e.Federation.Joined() {
		if err := e.awaitNamespace(ctx, member); err != nil {
			return err
		}
	}
	return nil
}

// Close stops the interpreter webhook.
func (e *Executor) Close() {
	if e.interpreter != nil {
		e.interpreter.Close()
	}
}

// awaitNamespace waits until Karmada has brought the scenario's namespace to a member.
func (e *Executor) awaitNamespace(ctx context.Context, member string) error {
	return awaitAccount(ctx, e.clients[member], e.Namespace)
}

// awaitAccount waits for a namespace's default ServiceAccount, without which no pod is admitted.
func awaitAccount(ctx context.Context, c *client, namespace string) error {
	err := await.Until(ctx, func(ctx context.Context) error {
		_, err := c.dynamic.Resource(serviceAccounts).Namespace(namespace).Get(ctx, "default", metav1.GetOptions{})
		return err
	})
	if err != nil {
		return fmt.Errorf("namespace %s is not ready in %s: %w", namespace, c.cluster, err)
	}
	return nil
}

func (e *Executor) ensureNamespace(ctx context.Context, c *client, namespace string) error {
	if namespace == "" {
		return nil
	}
	t := target{client: c, resource: namespaces, name: namespace}
	_, err := t.api().Get(ctx, namespace, metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		return err
	}
	object := scenarios.Object{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": namespace}}
	if _, err := e.put(ctx, t, object, createNew); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	if c.cluster == fakeclusters.ControlPlane {
		return nil
	}
	return awaitAccount(ctx, c, namespace)
}
