package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
)

// Client sets a cluster up. Its writes count as steps, since a join or unjoin is one.
type Client struct {
	kubernetes.Interface
	Dynamic dynamic.Interface
}

// NewClient returns a client of the cluster.
func NewClient(cluster Cluster) (*Client, error) {
	config, err := cluster.Config(pki.Steps())
	if err != nil {
		return nil, err
	}
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	untyped, err := dynamic.NewForConfig(config)
	return &Client{Interface: typed, Dynamic: untyped}, err
}

// Decode reads the objects of a manifest.
func Decode(manifest string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(manifest), 4096)
	for {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		if len(object.Object) > 0 {
			objects = append(objects, object)
		}
	}
}

// Ensure creates objects, typed or not, of kinds with regular plurals. One that exists is left alone.
func (c *Client) Ensure(ctx context.Context, objects ...runtime.Object) error {
	for _, typed := range objects {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		if err != nil {
			return err
		}
		object := &unstructured.Unstructured{Object: content}
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		_, err = c.Dynamic.Resource(resource).Namespace(object.GetNamespace()).Create(ctx, object, metav1.CreateOptions{})
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("creating %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}
