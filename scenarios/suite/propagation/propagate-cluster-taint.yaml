apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: propagate-cluster-taint
  labels: {area: propagation}
spec:
  description: A NoSchedule taint keeps a workload off a member until its policy tolerates it.
  steps:
    - member: {name: member2, taint: ['dedicated=batch:NoSchedule']}
    - apply: {file: ../common/web.yaml}
    - name: only member1 is chosen
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: web-deployment}
          spec: {clusters: [{name: member1}]}
        exact: [/spec/clusters]
    - patch:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: PropagationPolicy
          metadata: {name: web}
          spec:
            placement: {clusterTolerations: [{key: dedicated, operator: Exists}]}
    - name: both members run it
      assert:
        cluster: members
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 2, readyReplicas: 2}}
