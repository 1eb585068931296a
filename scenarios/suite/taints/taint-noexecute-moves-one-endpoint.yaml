apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: taint-noexecute-moves-one-endpoint
  labels: {area: taints}
spec:
  description: A NoExecute taint takes only that node's endpoint away, in both members.
  federation:
    featureGates: {MultiClusterService: true}
  steps:
    - apply: {file: web-on-each-node.yaml}
    - name: each member sees six ready endpoints
      assert:
        cluster: members
        resource: &ready
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}, {conditions: {ready: true}}, {conditions: {ready: true}}]
        count: 2
        save: before
    - assert:
        cluster: member1
        resource: {apiVersion: v1, kind: Pod, spec: {nodeName: node-0}}
        count: 1
        save: lost
    - node: {cluster: member1, name: node-0, taint: ['maintenance=true:NoExecute']}
    - name: only the evicted pod's endpoint is gone
      assert:
        cluster: members
        resource: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice}
        count: 2
        # member1's pods have their own slice there, and a copy of it in member2.
        cel: |
          objects.all(now, saved.before.exists(was, was.metadata.uid == now.metadata.uid &&
            now.endpoints.filter(e, e.conditions.ready).map(e, e.targetRef.uid).sort() ==
            was.endpoints.map(e, e.targetRef.uid).filter(pod, pod != saved.lost[0].metadata.uid).sort()))
    - node: {cluster: member1, name: node-0, untaint: [maintenance]}
    - name: all six are ready again
      assert: {cluster: members, resource: *ready, count: 2}
  knownIssues:
    - karmada: "<1.9.1"
      rules: [flap]
      link: https://github.com/karmada-io/karmada/pull/4818
