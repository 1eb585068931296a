apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: quota-above-overall-refused
  labels: {area: quota}
spec:
  description: Assignments that add up to more than overall are refused.
  federation: {members: [{name: member1}]}
  steps:
    - apply: {file: quota.yaml}
    - name: 4.5 of 4 is refused
      patch:
        expectError: overall is less than assignments
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: FederatedResourceQuota
          metadata: {name: team}
          spec:
            staticAssignments: [{clusterName: member1, hard: {cpu: '2'}}, {clusterName: member2, hard: {cpu: 2500m}}]
    - name: member1 keeps its limit
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: '1'}}}
