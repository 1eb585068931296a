package judge

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fedrig/fedrig/harness/recording"
)

const (
	provisionCluster = `endpointslice\.karmada\.io/provision-cluster`
	nativeManager    = "endpointslice-controller.k8s.io"
	maxOwners        = 16
)

// object is the last known state of whatever has, or had, one name.
type object struct {
	recording.Ref
	uid     string
	raw     json.RawMessage
	live    bool
	counted bool

	terminating bool
	// owners are its owners, and for a binding those that require it. None is ever dropped, since
	// a former owner explains why the object went.
	owners []recording.Ref
	// subject is a binding's template, or a Work's manifest as it is named in the member.
	subject recording.Ref
	// collected is set on a Work that reports a member's slice and is not sent out.
	collected bool
	// slice describes Endpoints, a slice, or the slice in a Work.
	slice sliceFacts
	// ready is set on a pod that should receive traffic.
	ready bool
}

type sliceFacts struct {
	service, manager string
	// provider is the member that a dispatched slice comes from.
	provider string
	// listed counts all endpoints, ready or not.
	listed int
	ready  []endpoint
}

// endpoint names a pod. Its name is empty for an endpoint that is only an address.
type endpoint struct {
	pod recording.Ref
	uid string
}

// read takes from the object's JSON the few facts that the rules ask for.
func (o *object) read() {
	if len(o.raw) == 0 {
		o.ready = false // no longer known
		return
	}
	metadata := gjson.GetBytes(o.raw, "metadata")
	o.terminating = metadata.Get("deletionTimestamp").Type == gjson.String
	for _, owner := range metadata.Get("ownerReferences").Array() {
		o.addOwner(refIn(o.Cluster, owner, o.Namespace, owner.Get("name").Str))
	}
	switch {
	case isPod(o.Ref):
		o.ready = !o.terminating && gjson.GetBytes(o.raw, `status.conditions.#(type=="Ready").status`).Str == "True"
	case isSlice(o.Ref):
		o.slice = readSlice(metadata)
		o.readSliceEndpoints()
	case listsEndpoints(o.Ref):
		o.slice = sliceFacts{service: o.Name}
		o.readSubsets()
	case isWork(o.Ref):
		o.readWork(metadata)
	case isBinding(o.Ref):
		o.readBinding()
	}
}

func refIn(cluster string, typed gjson.Result, namespace, name string) recording.Ref {
	return recording.Ref{Cluster: cluster, Group: groupOf(typed.Get("apiVersion").Str), Kind: typed.Get("kind").Str, Namespace: namespace, Name: name}
}

func (o *object) addOwner(owner recording.Ref) {
	if len(o.owners) < maxOwners && !slices.Contains(o.owners, owner) {
		o.owners = append(o.owners, owner)
	}
}

func readSlice(metadata gjson.Result) sliceFacts {
	labels := metadata.Get("labels")
	return sliceFacts{
		service:  labels.Get(`kubernetes\.io/service-name`).Str,
		manager:  labels.Get(`endpointslice\.kubernetes\.io/managed-by`).Str,
		provider: cmp.Or(metadata.Get("annotations."+provisionCluster).Str, labels.Get(provisionCluster).Str),
	}
}

func (o *object) readSliceEndpoints() {
	for _, item := range gjson.GetBytes(o.raw, "endpoints").Array() {
		o.addEndpoint(item, item.Get("conditions.ready").Type != gjson.False)
	}
}

func (o *object) readSubsets() {
	for _, subset := range gjson.GetBytes(o.raw, "subsets").Array() {
		for _, item := range subset.Get("addresses").Array() {
			o.addEndpoint(item, true)
		}
		o.slice.listed += int(subset.Get("notReadyAddresses.#").Int())
	}
}

func (o *object) addEndpoint(item gjson.Result, ready bool) {
	o.slice.listed++
	if ready {
		target := item.Get("targetRef")
		pod := coreRef(cmp.Or(o.slice.provider, o.Cluster), "Pod", o.Namespace, target.Get("name").Str)
		o.slice.ready = append(o.slice.ready, endpoint{pod: pod, uid: target.Get("uid").Str})
	}
}

func (o *object) readWork(own gjson.Result) {
	manifest := gjson.GetBytes(o.raw, "spec.workload.manifests.0")
	metadata := manifest.Get("metadata")
	member := strings.TrimPrefix(o.Namespace, executionSpace)
	o.subject = refIn(member, manifest, metadata.Get("namespace").Str, metadata.Get("name").Str)
	if isSlice(o.subject) {
		o.slice = readSlice(metadata)
		o.collected = o.slice.provider == "" && (gjson.GetBytes(o.raw, "spec.suspendDispatching").Bool() ||
			own.Get(`labels.propagation\.karmada\.io/instruction`).Str == "suppressed")
	}
}

func (o *object) readBinding() {
	resource := gjson.GetBytes(o.raw, "spec.resource")
	o.subject = refIn(o.Cluster, resource, resource.Get("namespace").Str, resource.Get("name").Str)
	for _, other := range gjson.GetBytes(o.raw, "spec.requiredBy").Array() {
		ref := o.Ref
		ref.Name = other.Get("name").Str
		o.addOwner(ref)
	}
}

// identity is what stays the same when the object is made again. Slices get a new name each time.
func (o *object) identity() recording.Ref {
	if !isSlice(o.Ref) || o.slice.service == "" {
		return o.Ref
	}
	return sliceIdentity(o.Cluster, o.Namespace, o.slice.service, o.slice.manager, o.slice.provider)
}

func sliceIdentity(cluster, namespace, service, manager, provider string) recording.Ref {
	return recording.Ref{Cluster: cluster, Kind: "EndpointSlice", Namespace: namespace, Name: service + " " + manager + " " + provider}
}

// origin is the identity of the provider's own slices, for a dispatched slice or its Work.
func (o *object) origin() recording.Ref {
	return sliceIdentity(o.slice.provider, o.service().Namespace, o.slice.service, nativeManager, "")
}

// service names the Service, in the member, behind Endpoints, a slice or a slice's Work.
func (o *object) service() recording.Ref {
	if isWork(o.Ref) {
		return coreRef(o.subject.Cluster, "Service", o.subject.Namespace, o.slice.service)
	}
	return coreRef(o.Cluster, "Service", o.Namespace, o.slice.service)
}
