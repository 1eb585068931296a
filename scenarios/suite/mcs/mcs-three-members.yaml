apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: mcs-three-members
  labels: {area: mcs}
spec:
  description: With no providers or consumers named, each of three members sees all endpoints.
  federation:
    members: [{name: member1}, {name: member2}, {name: member3}]
    featureGates: {MultiClusterService: true}
  steps:
    - apply: {file: ../common/web.yaml}
    - apply:
        resource:
          apiVersion: v1
          kind: Service
          metadata: {name: web}
          spec:
            selector: {app: web}
            ports: [{name: http, port: 80}]
    - apply:
        resource:
          apiVersion: networking.karmada.io/v1alpha1
          kind: MultiClusterService
          metadata: {name: web}
          spec:
            types: [CrossCluster]
    - name: each member sees its own and both peers' endpoints
      assert:
        cluster: members
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}]
        count: 3
    - name: harmless changes move nothing
      quiet:
        steps:
          - stir: {times: 10}
  knownIssues:
    - karmada: "<1.9.1"
      rules: [change, flap]
      link: https://github.com/karmada-io/karmada/pull/4818
