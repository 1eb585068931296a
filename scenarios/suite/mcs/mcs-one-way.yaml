apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: mcs-one-way
  labels: {area: mcs}
spec:
  description: A consumer follows its provider's endpoints, and nothing flows back.
  federation:
    members: [{name: member1}, {name: member2}]
    featureGates: {MultiClusterService: true}
  steps:
    - apply: {file: web-in-member1.yaml}
    - apply:
        resource:
          apiVersion: networking.karmada.io/v1alpha1
          kind: MultiClusterService
          metadata: {name: web}
          spec:
            types: [CrossCluster]
            providerClusters: [{name: member1}]
            consumerClusters: [{name: member2}]
    - name: the consumer has the provider's endpoints
      assert:
        cluster: member2
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}]
        count: 1
    - name: the provider has no copies
      assert:
        cluster: member1
        resource: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice}
        selector: endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io
        count: 0
    - pod: {cluster: member1, selector: app=web, ready: false}
    - name: the consumer learns that they are not ready
      assert:
        cluster: member2
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: false}}, {conditions: {ready: false}}]
  knownIssues:
    - karmada: "<1.9.1"
      rules: [flap]
      link: https://github.com/karmada-io/karmada/pull/4818
