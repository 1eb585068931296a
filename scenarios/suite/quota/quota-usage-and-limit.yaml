apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: quota-usage-and-limit
  labels: {area: quota}
spec:
  description: Usage is summed in the control plane, and a member's limit refuses pods.
  steps:
    - apply: {file: quota.yaml}
    - name: both quotas are in force
      assert:
        cluster: members
        resource: {apiVersion: v1, kind: ResourceQuota, status: {used: {cpu: '0'}}}
    - create:
        cluster: members
        resource:
          apiVersion: v1
          kind: Pod
          metadata: {name: first}
          spec:
            containers: [{name: app, image: 'registry.k8s.io/pause:3.10', resources: {requests: {cpu: 600m}}}]
    - name: usage is summed
      assert:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: FederatedResourceQuota
          status:
            overallUsed: {cpu: 1200m}
            aggregatedStatus: [{clusterName: member1, used: {cpu: 600m}}, {clusterName: member2, used: {cpu: 600m}}]
    - name: member1 refuses a second pod
      create:
        cluster: member1
        expectError: exceeded quota
        resource:
          apiVersion: v1
          kind: Pod
          metadata: {name: second}
          spec:
            containers: [{name: app, image: 'registry.k8s.io/pause:3.10', resources: {requests: {cpu: 600m}}}]
    - name: member2 has room for one
      create:
        cluster: member2
        resource:
          apiVersion: v1
          kind: Pod
          metadata: {name: second}
          spec:
            containers: [{name: app, image: 'registry.k8s.io/pause:3.10', resources: {requests: {cpu: 600m}}}]
