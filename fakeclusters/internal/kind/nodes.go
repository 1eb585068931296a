package kind

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"

	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

var controlPlaneTaint = corev1.Taint{Key: "node-role.kubernetes.io/control-plane", Effect: corev1.TaintEffectNoSchedule}

// awaitReady waits until the workers have registered under their names, and every node and pod is ready.
func awaitReady(ctx context.Context, client kubernetes.Interface, workers []string) error {
	return await.Until(ctx, func(ctx context.Context) error {
		nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, name := range workers {
			if !slices.ContainsFunc(nodes.Items, func(node corev1.Node) bool { return node.Name == name }) {
				return fmt.Errorf("no node has registered as %s", name)
			}
		}
		for _, node := range nodes.Items {
			if !nodeReady(node) {
				return fmt.Errorf("node %s is not ready", node.Name)
			}
		}
		pods, err := client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, pod := range pods.Items {
			if !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
				return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
			}) {
				return fmt.Errorf("pod %s/%s is not ready", pod.Namespace, pod.Name)
			}
		}
		return nil
	})
}

func nodeReady(node corev1.Node) bool {
	return !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeNotReady }) &&
		slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
}

// reserveControlPlane puts back the taint that kind lifts from a cluster with no workers.
func reserveControlPlane(ctx context.Context, client kubernetes.Interface, name string) error {
	return updateNode(ctx, client, name, func(node *corev1.Node) {
		if !slices.Contains(node.Spec.Taints, controlPlaneTaint) {
			node.Spec.Taints = append(node.Spec.Taints, controlPlaneTaint)
		}
	})
}

// markNodes gives the workers the scenario's labels and taints. A kubelet may not set all labels
// itself, and this way they do not stand in the way of reuse.
func markNodes(ctx context.Context, client kubernetes.Interface, specs []scenarios.Node) error {
	for _, spec := range specs {
		err := updateNode(ctx, client, spec.Name, func(node *corev1.Node) {
			maps.Copy(node.Labels, spec.Labels)
			for _, taint := range spec.Taints {
				node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: corev1.TaintEffect(taint.Effect)})
			}
		})
		if apierrors.IsInvalid(err) {
			return fault.BadInput("federation.members: %w", err)
		}
		if err != nil {
			return fmt.Errorf("marking node %s: %w", spec.Name, err)
		}
	}
	return nil
}

func updateNode(ctx context.Context, client kubernetes.Interface, name string, change func(*corev1.Node)) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		node, err := client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		change(node)
		_, err = client.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
		return err
	})
}
