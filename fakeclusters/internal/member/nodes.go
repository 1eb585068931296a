package member

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

func createNodes(ctx context.Context, client *kube.Client, nodes []scenarios.Node) error {
	for _, spec := range nodes {
		node, err := newNode(spec)
		if err != nil {
			return err
		}
		_, err = client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})
		if apierrors.IsInvalid(err) {
			return fault.BadInput("federation.members: %w", err)
		}
		if err != nil {
			return fmt.Errorf("creating node %s: %w", spec.Name, err)
		}
	}
	return nil
}

func newNode(spec scenarios.Node) (*corev1.Node, error) {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: spec.Name, Labels: map[string]string{
		corev1.LabelHostname: spec.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
	}}}
	maps.Copy(node.Labels, spec.Labels)
	for _, taint := range spec.Taints {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: corev1.TaintEffect(taint.Effect)})
	}
	capacity := map[string]string{"cpu": "32", "memory": "256Gi", "ephemeral-storage": "1Ti", "pods": "110"}
	maps.Copy(capacity, spec.Capacity)
	node.Status.Capacity = corev1.ResourceList{}
	for name, amount := range capacity {
		quantity, err := resource.ParseQuantity(amount)
		if err != nil {
			return nil, fault.BadInput("node %s: capacity %s: %w", spec.Name, name, err)
		}
		node.Status.Capacity[corev1.ResourceName(name)] = quantity
	}
	node.Status.Allocatable = node.Status.Capacity
	return node, nil
}

// awaitNodes waits until the node controller has lifted the taint that every new node gets.
func awaitNodes(ctx context.Context, client *kube.Client, nodes []scenarios.Node) error {
	notReady := func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeNotReady }
	return await.Until(ctx, func(ctx context.Context) error {
		list, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, node := range list.Items {
			if slices.ContainsFunc(node.Spec.Taints, notReady) {
				return fmt.Errorf("node %s, of %d, is not ready", node.Name, len(nodes))
			}
		}
		return nil
	})
}
