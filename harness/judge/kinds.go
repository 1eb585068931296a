package judge

import (
	"strings"

	"github.com/fedrig/fedrig/harness/recording"
)

const (
	groupCluster = "cluster.karmada.io"
	groupWork    = "work.karmada.io"
	// kindComponent stands for a program where a finding or a link needs an object.
	kindComponent  = "Component"
	executionSpace = "karmada-es-"
)

func inControlPlane(ref recording.Ref) bool { return ref.Cluster == recording.ControlPlane }
func isCluster(ref recording.Ref) bool      { return ref.Group == groupCluster && ref.Kind == "Cluster" }
func isWork(ref recording.Ref) bool         { return ref.Group == groupWork && ref.Kind == "Work" }
func isBinding(ref recording.Ref) bool      { return ref.Group == groupWork && ref.Kind != "Work" }
func isPod(ref recording.Ref) bool          { return ref.Group == "" && ref.Kind == "Pod" }
func isSlice(ref recording.Ref) bool        { return ref.Kind == "EndpointSlice" }
func isPolicy(ref recording.Ref) bool       { return ref.Group == "policy.karmada.io" }

// listsEndpoints is true for Endpoints and for slices.
func listsEndpoints(ref recording.Ref) bool { return ref.Kind == "Endpoints" || isSlice(ref) }

// steers is true for the kinds by which a user tells Karmada what goes where.
func steers(ref recording.Ref) bool {
	return inControlPlane(ref) && ref.Group != groupWork &&
		(strings.HasSuffix(ref.Group, ".karmada.io") || ref.Group == "multicluster.x-k8s.io")
}

// isTemplate is true where no controller sets a user's write right again.
func isTemplate(ref recording.Ref) bool { return inControlPlane(ref) && ref.Group != groupWork }

func templateOf(ref recording.Ref) recording.Ref {
	ref.Cluster = recording.ControlPlane
	return ref
}

func coreRef(cluster, kind, namespace, name string) recording.Ref {
	return recording.Ref{Cluster: cluster, Kind: kind, Namespace: namespace, Name: name}
}

// anyNode stands for all of a cluster's Nodes. A slice leaves out the pods of one that is missing.
func anyNode(cluster string) recording.Ref { return coreRef(cluster, "Node", "", "*") }

func multiClusterService(service recording.Ref) recording.Ref {
	service.Cluster, service.Group, service.Kind = recording.ControlPlane, "networking.karmada.io", "MultiClusterService"
	return service
}

func groupOf(apiVersion string) string {
	if group, _, found := strings.Cut(apiVersion, "/"); found {
		return group
	}
	return ""
}
