package match

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

var interpreterCallKind = schema.GroupVersionKind{Group: "fedrig", Version: "v1", Kind: "InterpreterCall"}

// interpreterCall has the fields of Karmada's ResourceInterpreterContext. No cluster publishes them.
var interpreterCall = record("apiVersion kind", map[string]*shape{
	"metadata": record("name namespace", nil),
	"request": record("uid name namespace operation object observedObject replicas", map[string]*shape{
		"kind":             record("group version kind", nil),
		"aggregatedStatus": {Items: record("clusterName status applied appliedMessage health", nil)},
	}),
	"response": record("uid successful patchType replicas rawStatus healthy", map[string]*shape{
		"status":              record("message code", nil),
		"patch":               {Items: record("op path value from", nil)},
		"replicaRequirements": record("nodeClaim resourceRequest namespace priorityClassName", nil),
		"components":          {Items: record("name replicas replicaRequirements", nil)},
		"dependencies":        {Items: record("apiVersion kind namespace name labelSelector", nil)},
	}),
})

// record returns a shape with fields that take anything, and others with shapes of their own.
func record(open string, shaped map[string]*shape) *shape {
	s := &shape{Properties: map[string]*shape{}}
	for name := range strings.FieldsSeq(open) {
		s.Properties[name] = nil
	}
	maps.Copy(s.Properties, shaped)
	return s
}
