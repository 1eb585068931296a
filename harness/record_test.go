package harness

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/scenarios"
)

func TestEveryRoundsNamespaceIsRecordedOnAnExistingFederation(t *testing.T) {
	g := NewWithT(t)
	scenario, err := scenarios.Parse("rounds.yaml", []byte(`
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: rounds}
spec:
  steps:
    - apply: {resource: {apiVersion: v1, kind: Namespace, metadata: {name: made}}}
    - repeat:
        times: 2
        steps:
          - quiet:
              steps:
                - apply: {resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: 't-${ITERATION}'}}}
`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(namespacesOf(scenario.Spec.Steps, "own", 0)).To(ConsistOf("own", "made", "t-1", "t-2"))
}
