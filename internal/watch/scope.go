package watch

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/recorder"
)

// watchedKinds are, by group, the kinds that churn or explain churn. Nil stands for all of a group.
// hack/watch-rbac.yaml grants just these.
var watchedKinds = map[string][]string{
	"":                      {"Service", "Endpoints", "Pod", "Node", "Namespace"},
	"apps":                  {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"},
	"discovery.k8s.io":      nil,
	"multicluster.x-k8s.io": nil,
	"cluster.karmada.io":    nil,
	"networking.karmada.io": nil,
	"policy.karmada.io":     nil,
	"work.karmada.io":       nil,
}

func (o Options) check() error {
	for _, kind := range o.Kinds {
		if name, _, _ := strings.Cut(strings.TrimPrefix(kind, recording.ControlPlane+"/"), "."); strings.EqualFold(name, "Secret") {
			return fault.BadInput("--kinds %s: watch never reads Secrets", kind)
		}
	}
	for _, namespace := range o.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fault.BadInput("--namespace %q is not the name of a namespace", namespace)
		}
	}
	return nil
}

// watches takes a named kind in every cluster, since a member's copy is explained by its template.
func (o Options) watches(_, group, kind string) bool {
	if kinds, listed := watchedKinds[group]; listed && (kinds == nil || slices.Contains(kinds, kind)) {
		return true
	}
	return slices.ContainsFunc(o.Kinds, func(named string) bool {
		named = strings.TrimPrefix(named, recording.ControlPlane+"/")
		return named == kind || named == kind+"."+group
	})
}

func (o Options) keep() func(recording.Ref, []byte) bool {
	inNamespaces := recorder.OnlyIn(o.Namespaces)
	return func(ref recording.Ref, object []byte) bool {
		carriesSecret := ref.Kind == "Work" && gjson.GetBytes(object, `spec.workload.manifests.#(kind=="Secret")`).Exists()
		return !carriesSecret && (len(o.Namespaces) == 0 || inNamespaces(ref, object))
	}
}

// deletedByHand reports whether a change removes a template or a policy. managedFields never names
// a deleter, but Karmada deletes neither. Taken for churn, each delete and apply would be a recreate.
func deletedByHand(change *recording.Change) bool {
	if change.Cluster != recording.ControlPlane || change.Group == "work.karmada.io" || change.Kind == "EndpointSlice" || change.Kind == "Endpoints" {
		return false
	}
	// With a finalizer, the members follow the deletion's start and not its end.
	begun := change.Verb == recording.Update && gjson.GetBytes(change.Object, "metadata.deletionTimestamp").Exists()
	return (begun || change.Verb == recording.Delete) && !gjson.GetBytes(change.Object, "metadata.ownerReferences.0").Exists()
}
