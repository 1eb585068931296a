apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: karmada-6793-scale-up-takes-a-replica
  labels: {area: propagation, fault: upstream}
spec:
  description: Scaling up under static weights takes no replica from any member.
  links: ['https://github.com/karmada-io/karmada/pull/6793']
  federation:
    members: [{name: member1}, {name: member2}, {name: member3}]
  steps:
    - apply:
        resources:
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: place}
            spec:
              resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
              placement:
                clusterAffinity: {clusterNames: [member1, member2, member3]}
                replicaScheduling:
                  replicaSchedulingType: Divided
                  replicaDivisionPreference: Weighted
                  weightPreference:
                    staticWeightList:
                      - {targetCluster: {clusterNames: [member1]}, weight: 4}
                      - {targetCluster: {clusterNames: [member2]}, weight: 3}
                      - {targetCluster: {clusterNames: [member3]}, weight: 2}
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 4
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec: {containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]}
    - name: four replicas divide 2/1/1
      timeout: 5s
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: web-deployment}
          spec:
            clusters:
              - {name: member1, replicas: 2}
              - {name: member2, replicas: 1}
              - {name: member3, replicas: 1}
    - patch:
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec: {replicas: 5}
    - name: five replicas divide 2/2/1
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: web-deployment}
          spec:
            clusters:
              - {name: member1, replicas: 2}
              - {name: member2, replicas: 2}
              - {name: member3, replicas: 1}
  knownIssues:
    # Four divide 2/2/0, and five 3/1/1.
    - karmada: "<1.16"
      step: four replicas divide 2/1/1
      rules: [assert]
      link: https://github.com/karmada-io/karmada/pull/6793
