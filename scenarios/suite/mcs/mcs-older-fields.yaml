apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: mcs-older-fields
  labels: {area: mcs}
spec:
  description: A MultiClusterService with serviceProvisionClusters and serviceConsumptionClusters is accepted, and shares its Service.
  federation:
    members: [{name: member1}, {name: member2}]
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
    # Neither v1.9.0 nor v1.18.2 reads these fields, so every member takes part whatever they say.
    - apply:
        resource:
          apiVersion: networking.karmada.io/v1alpha1
          kind: MultiClusterService
          metadata: {name: web}
          spec:
            types: [CrossCluster]
            serviceProvisionClusters: [member1, member2]
            serviceConsumptionClusters: [member1, member2]
    - name: each member sees its own and its peer's endpoints
      assert:
        cluster: members
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}]
        count: 2
    - name: harmless changes move nothing
      quiet:
        steps:
          - stir: {times: 10}
  knownIssues:
    - karmada: "<1.9.1"
      rules: [change, flap]
      link: https://github.com/karmada-io/karmada/pull/4818
