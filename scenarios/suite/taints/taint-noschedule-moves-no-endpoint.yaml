apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: taint-noschedule-moves-no-endpoint
  labels: {area: taints}
spec:
  description: Under a MultiClusterService, a NoSchedule taint moves nothing.
  federation:
    featureGates: {MultiClusterService: true}
  steps:
    - apply: {file: web-on-each-node.yaml}
    - name: each member sees six ready endpoints
      assert:
        cluster: members
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}, {conditions: {ready: true}}, {conditions: {ready: true}}]
        count: 2
    - name: the taint comes and goes unnoticed
      quiet:
        for: 1s
        steps:
          - node: {cluster: member1, name: node-0, taint: ['maintenance=true:NoSchedule']}
          - node: {cluster: member1, name: node-0, untaint: [maintenance]}
  knownIssues:
    - karmada: "<1.9.1"
      rules: [change, flap]
      link: https://github.com/karmada-io/karmada/pull/4818
