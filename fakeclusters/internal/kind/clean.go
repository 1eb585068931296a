package kind

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/internal/await"
)

// cleanLimit is about what a new cluster would take. It leaves pods their 30 s to end.
const cleanLimit = time.Minute

// passing are resources that come and go by themselves.
var passing = []string{
	"componentstatuses", "events", "events.events.k8s.io", "leases.coordination.k8s.io",
	"certificatesigningrequests.certificates.k8s.io", "ipaddresses.networking.k8s.io",
}

type objectKey struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

func (k objectKey) String() string { return k.resource.Resource + " " + k.namespace + "/" + k.name }

// inventory is all that a cluster holds, without what changes by itself.
type inventory map[objectKey]map[string]any

func takeInventory(ctx context.Context, client *kube.Client) (inventory, error) {
	lists, err := discovery.ServerPreferredResources(client.Discovery())
	if err != nil {
		return nil, err
	}
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list"}}, lists))
	if err != nil {
		return nil, err
	}
	found := inventory{}
	for resource := range resources {
		if slices.Contains(passing, resource.GroupResource().String()) {
			continue
		}
		list, err := client.Dynamic.Resource(resource).List(ctx, metav1.ListOptions{})
		if apierrors.IsNotFound(err) { // Its CRD has just gone.
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, object := range list.Items {
			for _, field := range [][]string{{"status"}, {"metadata", "resourceVersion"}, {"metadata", "managedFields"}, {"metadata", "generation"}} {
				unstructured.RemoveNestedField(object.Object, field...)
			}
			found[objectKey{resource, object.GetNamespace(), object.GetName()}] = object.Object
		}
	}
	return found, nil
}

// steadyInventory waits for a new cluster's controllers to finish what they began.
func steadyInventory(ctx context.Context, client *kube.Client) (inventory, error) {
	var previous inventory
	for {
		current, err := takeInventory(ctx, client)
		if err != nil || reflect.DeepEqual(current, previous) {
			return current, err
		}
		if err := await.Sleep(ctx, time.Second); err != nil {
			return nil, fmt.Errorf("the new cluster keeps changing: %w", err)
		}
		previous = current
	}
}

// restore takes the marks off the nodes and deletes all that is new. It returns nil only once it
// has seen the cluster hold just what it held at first.
func (pristine inventory) restore(ctx context.Context, client *kube.Client) error {
	ctx, cancel := context.WithTimeoutCause(ctx, cleanLimit, fmt.Errorf("not clean within %s", cleanLimit))
	defer cancel()
	if err := pristine.unmarkNodes(ctx, client); err != nil {
		return err
	}
	for {
		current, err := takeInventory(ctx, client)
		if err != nil {
			return err
		}
		surplus, err := pristine.surplus(current)
		if err != nil || len(surplus) == 0 {
			return err
		}
		for _, key := range surplus {
			options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
			// What cannot be deleted is found again by the next inventory.
			_ = client.Dynamic.Resource(key.resource).Namespace(key.namespace).Delete(ctx, key.name, options)
		}
		if err := await.Sleep(ctx, time.Second); err != nil {
			return fmt.Errorf("%w: %s is still there", err, surplus[0])
		}
	}
}

// surplus returns the objects that are new, or an error if deleting them would not be enough.
func (pristine inventory) surplus(current inventory) (keys []objectKey, err error) {
	for key, object := range pristine {
		if !reflect.DeepEqual(current[key], object) {
			return nil, fmt.Errorf("%s, which came with the cluster, was changed", key)
		}
	}
	for key := range current {
		if pristine[key] == nil {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func (pristine inventory) unmarkNodes(ctx context.Context, client *kube.Client) error {
	for key, object := range pristine {
		if key.resource != corev1.SchemeGroupVersion.WithResource("nodes") {
			continue
		}
		var was corev1.Node
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object, &was); err != nil {
			return err
		}
		err := updateNode(ctx, client, key.name, func(node *corev1.Node) {
			node.Labels, node.Spec.Taints, node.Spec.Unschedulable = was.Labels, was.Spec.Taints, was.Spec.Unschedulable
		})
		if err != nil {
			return err
		}
	}
	return nil
}
