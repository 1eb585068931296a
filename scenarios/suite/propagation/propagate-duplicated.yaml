apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: propagate-duplicated
  labels: {area: propagation}
spec:
  description: Each member, push or pull, runs every replica, and the control plane sums their status.
  federation: {members: [{name: member1}, {name: member2, mode: pull}]}
  steps:
    - apply: {file: ../common/web.yaml}
    - name: each member runs two
      assert:
        cluster: members
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 2, readyReplicas: 2}}
    - name: the control plane counts four
      assert:
        cluster: karmada
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 4, readyReplicas: 4}}
    - delete: {resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}}
    - name: the copies go with the template
      assert:
        cluster: members
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
        count: 0
