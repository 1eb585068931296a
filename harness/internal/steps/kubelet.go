package steps

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/scenarios"
)

// The node and pod steps report what a kubelet would.

func (e *Executor) node(ctx context.Context, step running) error {
	change := step.Node
	clients, err := e.clientsOf(change.Cluster)
	if err != nil {
		return err
	}
	for _, c := range clients {
		t := target{client: c, resource: nodes, name: change.Name}
		if len(change.Taint)+len(change.Untaint)+len(change.Labels) > 0 {
			err = e.mark(ctx, t, change.Marks)
		}
		if err == nil && change.Ready != nil {
			err = e.setNodeReady(ctx, t, *change.Ready)
		}
		if err != nil {
			return fmt.Errorf("in %s: %w", c.cluster, err)
		}
	}
	return nil
}

// setNodeReady sets the readiness of a node and its pods. In between it waits for the node
// controller's taints, whose timer rest cannot see.
func (e *Executor) setNodeReady(ctx context.Context, node target, ready bool) error {
	now, reason := metav1.Now(), "KubeletReady"
	if !ready {
		reason = "KubeletNotReady"
	}
	status := corev1.NodeStatus{Conditions: []corev1.NodeCondition{
		{Type: corev1.NodeReady, Status: conditionStatus(ready), Reason: reason, LastHeartbeatTime: now, LastTransitionTime: now},
	}}
	if err := e.patchStatus(ctx, node, map[string]any{"conditions": status.Conditions}); err != nil {
		return err
	}
	err := await.Until(ctx, func(ctx context.Context) error {
		found, err := list[corev1.Node](ctx, node, node.listOptions(""))
		if err != nil || len(found) == 0 {
			return cmp.Or(err, fmt.Errorf("%s is gone", node))
		}
		tainted := slices.ContainsFunc(found[0].Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeNotReady })
		if tainted == ready {
			return fmt.Errorf("the node controller has not reacted to %s", node)
		}
		return nil
	})
	if err != nil {
		return err
	}

	// The node controller does this only for missed heartbeats, which simulated nodes never send.
	hosted, err := list[corev1.Pod](ctx, target{client: node.client, resource: pods}, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node.name})
	for _, pod := range hosted {
		// One that a pod step made unready stays so.
		if podCondition(pod, corev1.ContainersReady) && podCondition(pod, corev1.PodReady) != ready {
			t := target{client: node.client, resource: pods, namespace: pod.Namespace, name: pod.Name}
			condition := corev1.PodCondition{Type: corev1.PodReady, Status: conditionStatus(ready), LastTransitionTime: now}
			if err := e.patchStatus(ctx, t, corev1.PodStatus{Conditions: []corev1.PodCondition{condition}}); err != nil {
				return err
			}
		}
	}
	return err
}

func (e *Executor) pod(ctx context.Context, step running) error {
	clients, err := e.clientsOf(step.Pod.Cluster)
	if err != nil {
		return err
	}
	for _, c := range clients {
		if err := e.setPods(ctx, c, *step.Pod); err != nil {
			return fmt.Errorf("in %s: %w", c.cluster, err)
		}
	}
	return nil
}

func (e *Executor) setPods(ctx context.Context, c *client, change scenarios.PodChange) error {
	t := target{client: c, resource: pods, namespace: cmp.Or(change.Namespace, e.Namespace), name: change.Name}
	found, err := list[corev1.Pod](ctx, t, t.listOptions(change.Selector))
	if err != nil {
		return err
	}
	found = slices.DeleteFunc(found, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil
	})
	if len(found) == 0 {
		return fmt.Errorf("no running pod matches %q", cmp.Or(change.Name, change.Selector))
	}
	phase := cmp.Or(corev1.PodPhase(change.Phase), corev1.PodRunning)
	ready := phase == corev1.PodRunning && (change.Ready == nil || *change.Ready)
	for _, pod := range found {
		if err := e.patchStatus(ctx, t.named(pod.Name), podStatus(pod, phase, ready)); err != nil {
			return err
		}
	}
	return nil
}

func podStatus(pod corev1.Pod, phase corev1.PodPhase, ready bool) corev1.PodStatus {
	now := metav1.Now()
	status := corev1.PodStatus{Phase: phase, ContainerStatuses: pod.Status.ContainerStatuses}
	for _, condition := range []corev1.PodConditionType{corev1.ContainersReady, corev1.PodReady} {
		status.Conditions = append(status.Conditions, corev1.PodCondition{Type: condition, Status: conditionStatus(ready), LastTransitionTime: now})
	}
	ends := map[corev1.PodPhase]*corev1.ContainerStateTerminated{
		corev1.PodSucceeded: {Reason: "Completed", FinishedAt: now},
		corev1.PodFailed:    {Reason: "Error", ExitCode: 1, FinishedAt: now},
	}
	for i := range status.ContainerStatuses {
		container := &status.ContainerStatuses[i]
		if container.Ready = ready; ends[phase] != nil {
			container.Started, container.State = new(false), corev1.ContainerState{Terminated: ends[phase]}
		}
	}
	return status
}

func (e *Executor) patchStatus(ctx context.Context, t target, status any) error {
	body, err := json.Marshal(map[string]any{"status": status})
	if err != nil {
		return err
	}
	return e.patchOne(ctx, t, types.StrategicMergePatchType, body, "status")
}

func podCondition(pod corev1.Pod, conditionType corev1.PodConditionType) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == conditionType && c.Status == corev1.ConditionTrue
	})
}

func conditionStatus(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}

func list[T corev1.Pod | corev1.Node](ctx context.Context, t target, options metav1.ListOptions) ([]T, error) {
	found, err := t.api().List(ctx, options)
	if err != nil {
		return nil, err
	}
	typed := make([]T, len(found.Items))
	for i, item := range found.Items {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &typed[i]); err != nil {
			return nil, err
		}
	}
	return typed, nil
}
