apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: quota-static-assignments
  labels: {area: quota}
spec:
  description: Each assigned member gets a ResourceQuota with its own limits, through a labelled Work; another gets none.
  federation: {members: [{name: member1}, {name: member2}, {name: member3}]}
  steps:
    - apply: {file: quota.yaml}
    - name: member1 has its limit
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: '1'}}}
    - name: member2 has its limit
      assert:
        cluster: member2
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: '2.5'}}}
    - name: through a labelled Work
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha1
          kind: Work
          metadata: {namespace: karmada-es-member1}
        selector: federatedresourcequota.karmada.io/name=team,federatedresourcequota.karmada.io/namespace=${NAMESPACE}
        count: 1
    - name: member3 has no quota
      timeout: 5s
      assert:
        cluster: member3
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}}
        count: 0
  knownIssues:
    - karmada: "<1.14"
      step: member3 has no quota
      rules: [assert]
      link: https://github.com/karmada-io/karmada/pull/6363
