package steps

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/internal/match"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

var (
	namespaces      = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
	nodes           = schema.GroupVersionResource{Version: "v1", Resource: "nodes"}
	pods            = schema.GroupVersionResource{Version: "v1", Resource: "pods"}
	serviceAccounts = schema.GroupVersionResource{Version: "v1", Resource: "serviceaccounts"}
	memberClusters  = schema.GroupVersionResource{Group: "cluster.karmada.io", Version: "v1alpha1", Resource: "clusters"}
)

// client is the steps' access to one cluster.
type client struct {
	cluster string
	dynamic *dynamic.DynamicClient
	mapper  *restmapper.DeferredDiscoveryRESTMapper
	schemas *match.Schemas
}

func (e *Executor) connect() error {
	e.clients = map[string]*client{}
	for _, name := range append(e.Federation.Members(), fakeclusters.ControlPlane) {
		config, err := e.Federation.Config(name)
		if err != nil {
			return err
		}
		config.UserAgent, config.WarningHandler = fieldManager, rest.NoWarnings{}
		discoverer, err := discovery.NewDiscoveryClientForConfig(config)
		if err != nil {
			return err
		}
		c := &client{cluster: name, mapper: restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(discoverer)), schemas: match.NewSchemas(discoverer)}
		if c.dynamic, err = dynamic.NewForConfig(config); err != nil {
			return err
		}
		e.clients[name] = c
	}
	return nil
}

func (e *Executor) controlPlane() *client { return e.clients[fakeclusters.ControlPlane] }

// clientsOf refuses an empty list, on which any step would pass.
func (e *Executor) clientsOf(given scenarios.Clusters) ([]*client, error) {
	var clients []*client
	for _, name := range e.clustersOf(given) {
		if e.clients[name] == nil {
			return nil, fault.BadInput("there is no cluster %q", name)
		}
		clients = append(clients, e.clients[name])
	}
	if len(clients) == 0 {
		return nil, fmt.Errorf("no member has joined")
	}
	return clients, nil
}

// target is an object in a cluster or, with no name, its kind in a namespace.
type target struct {
	client          *client
	resource        schema.GroupVersionResource
	namespace, name string
}

func (t target) api() dynamic.ResourceInterface {
	return t.client.dynamic.Resource(t.resource).Namespace(t.namespace)
}

func (t target) named(name string) target {
	t.name = name
	return t
}

func (t target) String() string {
	return fmt.Sprintf("%s %s in %s", t.resource.Resource, t.name, t.client.cluster)
}

// locate finds where an object belongs. The error for a kind that is not served is a meta.NoMatch.
func (c *client) locate(ctx context.Context, object scenarios.Object, defaultNamespace string) (target, error) {
	if err := context.Cause(ctx); err != nil {
		return target{}, err
	}
	u := unstructured.Unstructured{Object: object}
	kind := u.GroupVersionKind()
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		c.mapper.Reset()
		mapping, err = c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	}
	if err != nil {
		return target{}, err
	}
	t := target{client: c, resource: mapping.Resource, name: u.GetName()}
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		if t.namespace = u.GetNamespace(); t.namespace == "" {
			t.namespace = defaultNamespace
		}
	}
	return t, nil
}
