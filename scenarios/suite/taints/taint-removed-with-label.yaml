apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: taint-removed-with-label
  labels: {area: taints}
spec:
  description: A Pending pod is scheduled when one Node update both adds a label and removes the taint.
  federation:
    members:
      - name: member1
        nodes:
          - {name: node-0, taints: ['dedicated=infra:NoSchedule']}
          - {name: node-1, taints: ['dedicated=infra:NoSchedule']}
  steps:
    - create:
        cluster: member1
        resource:
          apiVersion: v1
          kind: Pod
          metadata: {name: waiting}
          spec: {containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]}
    - name: the pod is Pending
      assert:
        cluster: member1
        resource:
          apiVersion: v1
          kind: Pod
          status: {phase: Pending, conditions: [{type: PodScheduled, reason: Unschedulable}]}
    - name: one update adds a label and removes the taint
      node: {cluster: member1, name: node-1, labels: {state: repaired}, untaint: [dedicated]}
    # The scheduler tries every Pending pod again after five minutes, event or none.
    - name: the pod is scheduled at once
      timeout: 15s
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: Pod, spec: {nodeName: node-1}}
