apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: karmada-6763-scale-down-ignores-suspension
  labels: {area: propagation, fault: upstream}
spec:
  description: A member whose dispatching is suspended is left alone by a scale-down.
  links: ['https://github.com/karmada-io/karmada/issues/6763']
  requires: {karmada: '>=1.11'}
  federation: {members: [{name: member1}, {name: member2}]}
  steps:
    - apply:
        resources:
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: place}
            spec:
              resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
              placement:
                clusterAffinity: {clusterNames: [member1, member2]}
                replicaScheduling:
                  replicaSchedulingType: Divided
                  replicaDivisionPreference: Weighted
                  weightPreference:
                    staticWeightList:
                      - {targetCluster: {clusterNames: [member1]}, weight: 1}
                      - {targetCluster: {clusterNames: [member2]}, weight: 2}
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 3
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec: {containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]}
    - name: member1 has one replica
      assert:
        cluster: member1
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec: {replicas: 1}
    - patch:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: PropagationPolicy
          metadata: {name: place}
          spec:
            suspension: {dispatchingOnClusters: {clusterNames: [member1]}}
    - name: member1's Work is suspended
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha1
          kind: Work
          metadata: {namespace: karmada-es-member1}
          spec:
            suspendDispatching: true
            workload:
              manifests: [{kind: Deployment, metadata: {namespace: '${NAMESPACE}'}}]
    - patch:
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec: {replicas: 1}
    - name: member2 is scaled down
      assert:
        cluster: member2
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec: {replicas: 1}
    - name: member1 is untouched
      timeout: 5s
      assert:
        cluster: member1
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec: {replicas: 1}
        for: 2s
  knownIssues:
    # The suspended member's Work is deleted, and its Deployment with it.
    - step: member1 is untouched
      rules: [assert]
      link: https://github.com/karmada-io/karmada/issues/6763
