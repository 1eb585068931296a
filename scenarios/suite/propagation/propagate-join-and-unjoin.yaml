apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: propagate-join-and-unjoin
  labels: {area: propagation}
spec:
  description: A member that joins gets the workload, and one that leaves is cleaned.
  federation: {members: [{name: member1}, {name: member2, joined: false}]}
  steps:
    - apply: {file: ../common/web.yaml}
    - name: member1 runs it
      assert:
        cluster: member1
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 2, readyReplicas: 2}}
    - join: member2
    - name: member2 runs it too
      assert:
        cluster: member2
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 2, readyReplicas: 2}}
    - unjoin: member1
    - name: member1 is cleaned
      assert:
        cluster: member1
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
        count: 0
    - name: the binding holds only member2
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: web-deployment}
          spec: {clusters: [{name: member2}]}
        exact: [/spec/clusters]
