apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: mcs-provider-disconnected
  labels: {area: mcs}
spec:
  description: A consumer keeps a provider's endpoints while the provider is cut off from the control plane.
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
    - name: nothing moves in either member
      quiet:
        steps:
          - disconnect: member1
          - name: the provider goes NotReady
            assert:
              resource:
                apiVersion: cluster.karmada.io/v1alpha1
                kind: Cluster
                metadata: {name: member1}
                status: {conditions: [{type: Ready, status: 'False'}]}
          - reconnect: member1
          - name: the provider is Ready again
            assert:
              resource:
                apiVersion: cluster.karmada.io/v1alpha1
                kind: Cluster
                metadata: {name: member1}
                status: {conditions: [{type: Ready, status: 'True'}]}
    - patch:
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}
    - name: the consumer follows the provider again
      assert:
        cluster: member2
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}, {conditions: {ready: true}}, {conditions: {ready: true}}]
  knownIssues:
    - karmada: "<1.14"
      step: nothing moves in either member
      rules: [change, recreate, outage, flap]
      link: https://github.com/karmada-io/karmada/pull/6258
    - karmada: "<1.9.1"
      rules: [flap]
      link: https://github.com/karmada-io/karmada/pull/4818
