apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: mcs-placement-order
  labels: {area: mcs}
spec:
  description: A Service's binding stays as it is when a Cluster is annotated.
  links: [https://github.com/karmada-io/karmada/pull/4712]
  federation:
    members: [{name: member1}, {name: member2}]
    featureGates: {MultiClusterService: true}
  steps:
    - apply: {file: web.yaml}
    - name: each member sees its own and its peer's endpoints
      assert:
        cluster: members
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}]
        count: 2
    - name: annotating the Clusters leaves the binding alone
      quiet:
        kinds: [karmada/ResourceBinding]
        steps:
          - stir: {with: [clusters], times: 60}
  knownIssues:
    # The controller writes clusterNames in the order of a Go map.
    - step: annotating the Clusters leaves the binding alone
      rules: [change, reorder, reschedule, flap]
      link: https://github.com/karmada-io/karmada/pull/4712
    - karmada: "<1.9.1"
      rules: [flap]
      link: https://github.com/karmada-io/karmada/pull/4818
