apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: propagate-across-restarts
  labels: {area: propagation}
spec:
  description: Restarts move nothing, and a change made while the controllers are down arrives afterwards.
  federation: {members: [{name: member1}, {name: member2, mode: pull}]}
  steps:
    - apply: {file: ../common/web.yaml}
    - name: each member runs two
      assert:
        cluster: members
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 2, readyReplicas: 2}}
    - stop: karmada-controller-manager
    - patch:
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}
    - name: nothing arrives meanwhile
      assert:
        cluster: members
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 2, readyReplicas: 2}}
    - start: karmada-controller-manager
    - name: each member runs three
      assert:
        cluster: members
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 3, readyReplicas: 3}}
    - name: restarts move nothing
      quiet:
        kinds: [Deployment, ReplicaSet, Pod]
        steps:
          - stir: {with: [restart]}
          - restart: karmada-webhook
  knownIssues:
    # Each time that a Work is built again it gets a new permanent-id, and so does its object.
    - karmada: "<1.10"
      step: restarts move nothing
      rules: [change]
