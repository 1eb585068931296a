apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: quota-update-in-place
  labels: {area: quota}
spec:
  description: An update changes the ResourceQuota in place, and an update of a Cluster rewrites nothing.
  churn: {kinds: [ResourceQuota, karmada/Work]}
  steps:
    - apply: {file: quota.yaml}
    - name: member1 has its limit
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: '1'}}}
        save: before
    - patch:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: FederatedResourceQuota
          metadata: {name: team}
          spec:
            staticAssignments: [{clusterName: member1, hard: {cpu: 1500m}}, {clusterName: member2, hard: {cpu: 2500m}}]
    - name: the same object has the new limit
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: 1500m}}}
        count: 1
        cel: objects[0].metadata.uid == saved.before[0].metadata.uid
    - name: updating the Clusters rewrites nothing
      quiet:
        steps:
          - member: {name: member1, labels: {tier: gold}}
          - stir: {with: [clusters], times: 10}
