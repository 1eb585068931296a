apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: taint-removed-propagated
  labels: {area: taints}
spec:
  description: A propagated Deployment waits out a taint, and the control plane's status follows.
  federation:
    members:
      - name: member1
        nodes:
          - {name: node-0, taints: ['dedicated=infra:NoSchedule']}
          - {name: node-1, taints: ['dedicated=infra:NoSchedule']}
  steps:
    - apply: {file: ../common/web.yaml}
    - name: the control plane shows both replicas unavailable
      assert:
        resource: {apiVersion: apps/v1, kind: Deployment, status: {unavailableReplicas: 2, readyReplicas: null}}
    - name: one update adds a label and removes the taint
      node: {cluster: member1, name: node-1, labels: {state: repaired}, untaint: [dedicated]}
    - name: the control plane shows both ready
      timeout: 30s
      assert:
        resource: {apiVersion: apps/v1, kind: Deployment, status: {readyReplicas: 2, unavailableReplicas: null}}
