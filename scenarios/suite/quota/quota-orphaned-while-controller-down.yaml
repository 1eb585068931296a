apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: quota-orphaned-while-controller-down
  labels: {area: quota, fault: upstream}
spec:
  description: A quota deleted while the controller manager is down is cleaned up afterwards.
  federation: {members: [{name: member1}]}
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
    - stop: karmada-controller-manager
    - delete:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: FederatedResourceQuota
          metadata: {name: quota}
        wait: false
    - start: karmada-controller-manager
    - name: the member's quota is removed
      timeout: 5s
      assert:
        cluster: member1
        resource:
          apiVersion: v1
          kind: ResourceQuota
          metadata: {name: quota}
        count: 0
    - name: its Work is removed
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha1
          kind: Work
          metadata: {namespace: karmada-es-member1}
          spec:
            workload:
              manifests: [{kind: ResourceQuota, metadata: {namespace: '${NAMESPACE}'}}]
        count: 0
  knownIssues:
    # The quota has no finalizer, so its deletion is never seen.
    - step: the member's quota is removed
      rules: [assert]
