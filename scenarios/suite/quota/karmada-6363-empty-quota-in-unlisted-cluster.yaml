apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: karmada-6363-empty-quota-in-unlisted-cluster
  labels: {area: quota, fault: upstream}
spec:
  description: A member without a static assignment gets no ResourceQuota.
  links: ['https://github.com/karmada-io/karmada/pull/6363']
  federation: {members: [{name: member1}, {name: member2}]}
  steps:
    - apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: FederatedResourceQuota
          metadata: {name: quota}
          spec:
            overall: {cpu: '2'}
            staticAssignments: [{clusterName: member1, hard: {cpu: '1'}}]
    - name: member1 gets its share
      assert:
        cluster: member1
        resource:
          apiVersion: v1
          kind: ResourceQuota
          metadata: {name: quota}
          spec: {hard: {cpu: '1'}}
    - name: member2 gets no quota
      timeout: 5s
      assert:
        cluster: member2
        resource:
          apiVersion: v1
          kind: ResourceQuota
          metadata: {name: quota}
        count: 0
    - name: member2 gets no Work
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha1
          kind: Work
          metadata: {namespace: karmada-es-member2}
          spec:
            workload:
              manifests: [{kind: ResourceQuota, metadata: {namespace: '${NAMESPACE}'}}]
        count: 0
  knownIssues:
    # member2 gets a Work and a ResourceQuota with an empty spec.
    - karmada: "<1.14"
      step: member2 gets no quota
      rules: [assert]
      link: https://github.com/karmada-io/karmada/pull/6363
