apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: propagate-overrides
  labels: {area: propagation}
spec:
  description: An override changes only the members that it selects, and is undone when it is deleted.
  federation:
    members: [{name: member1, labels: {ring: canary}}, {name: member2}]
  steps:
    - apply: {file: ../common/web.yaml}
    - apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: OverridePolicy
          metadata: {name: canary}
          spec:
            resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
            overrideRules:
              - targetCluster: {labelSelector: {matchLabels: {ring: canary}}}
                overriders:
                  imageOverrider: [{component: Tag, operator: replace, value: '3.9'}]
    - name: the canary runs the other tag
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: Pod, spec: {containers: [{image: 'registry.k8s.io/pause:3.9'}]}}
        count: 2
    - name: member2 does not
      assert:
        cluster: member2
        resource: &plain {apiVersion: v1, kind: Pod, spec: {containers: [{image: 'registry.k8s.io/pause:3.10'}]}}
        count: 2
    - delete: {resource: {apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: canary}}}
    - name: the canary is back on the template's
      assert: {cluster: member1, resource: *plain, count: 2}
