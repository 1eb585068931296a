package consumer_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness"
	"github.com/fedrig/fedrig/harness/matchers"
)

const manifest = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec: {resourceSelectors: [{apiVersion: v1, kind: Service}], placement: {}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {ports: [{port: 80}]}
`

func TestServiceStaysPut(t *testing.T) {
	g := NewWithT(t)
	session, err := harness.Start(t.Context(), harness.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	defer session.Close()

	g.Expect(session.Apply(t.Context(), "karmada", manifest)).To(Succeed())
	g.Expect(session).To(matchers.HaveNoChurn())
}
