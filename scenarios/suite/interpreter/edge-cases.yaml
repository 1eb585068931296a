# One replica at 1:1, and three at 1:1:1.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: single}
spec:
  resourceSelectors: [{apiVersion: example.com/v1, kind: Frontend, name: single}]
  placement:
    clusterAffinity: {clusterNames: [member1, member2]}
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
          - {targetCluster: {clusterNames: [member1]}, weight: 1}
          - {targetCluster: {clusterNames: [member2]}, weight: 1}
---
apiVersion: example.com/v1
kind: Frontend
metadata: {name: single}
spec: {replicas: 1, traffic: 100}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: thirds}
spec:
  resourceSelectors: [{apiVersion: example.com/v1, kind: Frontend, name: thirds}]
  placement:
    clusterAffinity: {clusterNames: [member1, member2, member3]}
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
          - {targetCluster: {clusterNames: [member1]}, weight: 1}
          - {targetCluster: {clusterNames: [member2]}, weight: 1}
          - {targetCluster: {clusterNames: [member3]}, weight: 1}
---
apiVersion: example.com/v1
kind: Frontend
metadata: {name: thirds}
spec: {replicas: 3, traffic: 100}
