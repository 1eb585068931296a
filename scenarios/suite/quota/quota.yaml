apiVersion: policy.karmada.io/v1alpha1
kind: FederatedResourceQuota
metadata: {name: team}
spec:
  overall: {cpu: '4'}
  staticAssignments:
    - {clusterName: member1, hard: {cpu: '1'}}
    - {clusterName: member2, hard: {cpu: 2500m}}
