apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: propagate-static-weights
  labels: {area: propagation}
spec:
  description: Replicas are divided by static weights, before and after scaling.
  steps:
    - apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: PropagationPolicy
          metadata: {name: web}
          spec:
            resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
            placement:
              replicaScheduling:
                replicaSchedulingType: Divided
                replicaDivisionPreference: Weighted
                weightPreference:
                  staticWeightList:
                    - {targetCluster: {clusterNames: [member1]}, weight: 2}
                    - {targetCluster: {clusterNames: [member2]}, weight: 1}
    - apply: {file: ../common/deployment.yaml}
    - patch:
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 6}}
    - name: six divide 4/2
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: web-deployment}
          spec: {clusters: [{name: member1, replicas: 4}, {name: member2, replicas: 2}]}
        exact: [/spec/clusters]
    - patch:
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}
    - name: member1 runs two of three
      assert:
        cluster: member1
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 2, readyReplicas: 2}}
    - name: member2 runs one
      assert:
        cluster: member2
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 1, readyReplicas: 1}}
