apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: mcs-consumer-added-and-removed
  labels: {area: mcs}
spec:
  description: A consumer comes and goes, and the other members do not notice.
  federation:
    members: [{name: member1}, {name: member2}, {name: member3}]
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
    - name: member2 has the provider's endpoints
      assert:
        cluster: member2
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}]
        count: 1
    - name: the other members do not notice
      quiet:
        cluster: [member1, member2]
        steps:
          - patch:
              resource:
                apiVersion: networking.karmada.io/v1alpha1
                kind: MultiClusterService
                metadata: {name: web}
                spec: {consumerClusters: [{name: member2}, {name: member3}]}
          - name: member3 has them too
            assert:
              cluster: member3
              resource:
                apiVersion: discovery.k8s.io/v1
                kind: EndpointSlice
                endpoints: [{conditions: {ready: true}}]
              count: 1
          - patch:
              resource:
                apiVersion: networking.karmada.io/v1alpha1
                kind: MultiClusterService
                metadata: {name: web}
                spec: {consumerClusters: [{name: member2}]}
          - name: member3 has no Service
            assert:
              cluster: member3
              resource: {apiVersion: v1, kind: Service, metadata: {name: web}}
              count: 0
          - name: nor any endpoints
            assert:
              cluster: member3
              resource: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice}
              selector: endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io
              count: 0
  knownIssues:
    - karmada: "<1.9.1"
      rules: [change, flap]
      link: https://github.com/karmada-io/karmada/pull/4818
