package recording

import (
	"slices"
	"strings"
)

// DefaultKinds returns the kinds on which a finding is an error unless a scenario names others.
func DefaultKinds() []string {
	return []string{"Service", "Endpoints", "EndpointSlice"}
}

// Scope selects objects by cluster and kind.
type Scope struct {
	// Clusters narrows the scope; empty means all. Naming the control plane here extends kinds
	// without a prefix to it.
	Clusters []string `json:"clusters,omitempty"`
	// Kinds are Kind or Kind.group in the members, and karmada/Kind in the control plane.
	Kinds []string `json:"kinds"`
}

// Contains reports whether the object is in scope. Each cluster's own default/kubernetes Service
// never is, so that a scope which holds nothing of the user's counts as empty.
func (s Scope) Contains(ref Ref) bool {
	if ref.Namespace == "default" && ref.Name == "kubernetes" {
		return false
	}
	named := slices.Contains(s.Clusters, ref.Cluster)
	return slices.ContainsFunc(s.Kinds, func(kind string) bool {
		kind, ofControlPlane := strings.CutPrefix(kind, ControlPlane+"/")
		kind, group, hasGroup := strings.Cut(kind, ".")
		if kind != ref.Kind || hasGroup && group != ref.Group {
			return false
		}
		if ofControlPlane {
			return ref.Cluster == ControlPlane
		}
		return named || len(s.Clusters) == 0 && ref.Cluster != ControlPlane
	})
}
