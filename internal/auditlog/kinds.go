package auditlog

import "strings"

// kindNames maps resources to kinds, which a log gives only in the bodies of responses.
type kindNames map[groupResource]string

type groupResource struct{ group, resource string }

// commonKinds serve where no body was logged.
var commonKinds = strings.Fields(`Service Endpoints EndpointSlice Pod Node Namespace Secret ConfigMap ServiceAccount
	Deployment ReplicaSet StatefulSet DaemonSet ControllerRevision Job CronJob Ingress CustomResourceDefinition
	Role RoleBinding ClusterRole ClusterRoleBinding Cluster Work ResourceBinding ClusterResourceBinding
	PropagationPolicy ClusterPropagationPolicy OverridePolicy ClusterOverridePolicy MultiClusterService
	ServiceExport ServiceImport`)

func (k kindNames) learn(t target, kind string) {
	if key := (groupResource{t.Group, t.Resource}); kind != "" && kind != "Status" && k[key] == "" {
		k[key] = strings.Clone(kind)
	}
}

// of returns the kind, or failing that the resource.
func (k kindNames) of(t target) string {
	key := groupResource{t.Group, t.Resource}
	if k[key] == "" {
		k[key] = t.Resource
		for _, kind := range commonKinds {
			switch lower := strings.ToLower(kind); t.Resource {
			case lower, lower + "s", lower + "es", strings.TrimSuffix(lower, "y") + "ies":
				k[key] = kind
			}
		}
	}
	return k[key]
}
