apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: propagate-failover-gracefully
  labels: {area: propagation}
spec:
  description: A NoExecute taint moves a workload, which keeps running until its replacement is ready.
  federation:
    members:
      - {name: member1}
      - {name: member2, nodes: [{name: node-0, taints: ['starting=true:NoSchedule']}]}
    featureGates: {Failover: true}
    overrides:
      - karmada: '>=1.14'
        args: {karmada-controller-manager: [--enable-no-execute-taint-eviction=true]}
  steps:
    - apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: PropagationPolicy
          metadata: {name: web}
          spec:
            resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
            placement:
              clusterAffinities:
                - {affinityName: primary, clusterNames: [member1]}
                - {affinityName: backup, clusterNames: [member2]}
    - apply: {file: ../common/deployment.yaml}
    - name: it runs on the primary
      assert:
        cluster: member1
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 2, readyReplicas: 2}}
    - member: {name: member1, taint: ['retired=true:NoExecute']}
    - name: it is scheduled to the backup
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: web-deployment}
          spec: {clusters: [{name: member2}]}
        exact: [/spec/clusters]
    - name: the primary keeps running while the backup's pods are Pending
      assert:
        cluster: member1
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 2, readyReplicas: 2}}
        for: 2s
    - node: {cluster: member2, name: node-0, untaint: [starting]}
    - name: it runs on the backup
      assert:
        cluster: member2
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 2, readyReplicas: 2}}
    - name: and has left the primary
      assert:
        cluster: member1
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
        count: 0
