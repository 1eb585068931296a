apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: karmada-5425-rebalancer-skips-earlier-affinity
  labels: {area: propagation, fault: upstream}
spec:
  description: A rebalance goes back to the first affinity group once it fits again.
  links: ['https://github.com/karmada-io/karmada/issues/5425']
  requires: {karmada: '>=1.10'}
  federation: {members: [{name: member1}, {name: member2}]}
  steps:
    - member: {name: member1, taint: ['maintenance=true:NoSchedule']}
    - apply:
        resources:
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: place}
            spec:
              resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
              placement:
                clusterAffinities:
                  - {affinityName: primary, clusterNames: [member1]}
                  - {affinityName: backup, clusterNames: [member2]}
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 1
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec: {containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]}
    - name: it lands on the backup
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: web-deployment}
          spec: {clusters: [{name: member2}]}
          status: {schedulerObservingAffinityName: backup}
    - member: {name: member1, untaint: [maintenance]}
    - apply:
        resource:
          apiVersion: apps.karmada.io/v1alpha1
          kind: WorkloadRebalancer
          metadata: {name: '${NAMESPACE}'}
          spec:
            workloads:
              - apiVersion: apps/v1
                kind: Deployment
                name: web
                namespace: ${NAMESPACE}
    - name: the rebalancer ran
      assert:
        resource:
          apiVersion: apps.karmada.io/v1alpha1
          kind: WorkloadRebalancer
          metadata: {name: '${NAMESPACE}'}
          status: {observedWorkloads: [{result: Successful}]}
    - name: it returns to the primary
      timeout: 5s
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: web-deployment}
          spec: {clusters: [{name: member1}]}
          status: {schedulerObservingAffinityName: primary}
  knownIssues:
    # The rebalancer reports success, but starts from the group that the workload is in.
    - step: it returns to the primary
      rules: [assert]
      link: https://github.com/karmada-io/karmada/issues/5425
