apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: quota-deleted
  labels: {area: quota}
spec:
  description: Deleting a FederatedResourceQuota removes its ResourceQuotas and Works.
  federation: {members: [{name: member1}]}
  steps:
    - apply: {file: quota.yaml}
    - name: member1 has its limit
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: '1'}}}
    - delete: {file: quota.yaml}
    - name: member1 has no quota
      timeout: 5s
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}}
        count: 0
    - name: nor a Work for one
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha1
          kind: Work
          metadata: {namespace: karmada-es-member1}
        selector: federatedresourcequota.karmada.io/name=team,federatedresourcequota.karmada.io/namespace=${NAMESPACE}
        count: 0
