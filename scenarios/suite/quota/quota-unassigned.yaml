apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: quota-unassigned
  labels: {area: quota}
spec:
  description: A member that loses its assignment loses the ResourceQuota and its Work.
  steps:
    - apply: {file: quota.yaml}
    - name: member2 has its limit
      assert:
        cluster: member2
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: 2500m}}}
    - patch:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: FederatedResourceQuota
          metadata: {name: team}
          spec:
            staticAssignments: [{clusterName: member1, hard: {cpu: '1'}}]
    - name: member2 has no quota
      timeout: 5s
      assert:
        cluster: member2
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}}
        count: 0
    - name: nor a Work for one
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha1
          kind: Work
          metadata: {namespace: karmada-es-member2}
        selector: federatedresourcequota.karmada.io/name=team,federatedresourcequota.karmada.io/namespace=${NAMESPACE}
        count: 0
    - name: member1 keeps its own
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: '1'}}}
  knownIssues:
    - karmada: "<1.14"
      step: member2 has no quota
      rules: [assert]
      link: https://github.com/karmada-io/karmada/pull/6363
