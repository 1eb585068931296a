# Three replicas and all of the traffic, divided 3:2.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: shop}
spec:
  resourceSelectors: [{apiVersion: example.com/v1, kind: Frontend, name: shop}]
  placement:
    clusterAffinity: {clusterNames: [member1, member2]}
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
          - {targetCluster: {clusterNames: [member1]}, weight: 3}
          - {targetCluster: {clusterNames: [member2]}, weight: 2}
---
apiVersion: example.com/v1
kind: Frontend
metadata: {name: shop}
spec: {replicas: 3, traffic: 100}
