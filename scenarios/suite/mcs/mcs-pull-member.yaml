apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: mcs-pull-member
  labels: {area: mcs}
spec:
  description: A member that runs karmada-agent provides and consumes like any other.
  federation:
    members: [{name: member1}, {name: member2, mode: pull}]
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
    - name: harmless changes move nothing
      quiet:
        steps:
          - stir: {times: 10}
  knownIssues:
    - karmada: "<1.9.1"
      rules: [change, flap]
      link: https://github.com/karmada-io/karmada/pull/4818
