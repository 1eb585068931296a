apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: karmada-5530-configmap-health-unknown
  labels: {area: propagation, fault: upstream}
spec:
  description: A kind with no health rule counts as healthy once applied.
  links: ['https://github.com/karmada-io/karmada/pull/5530']
  federation: {members: [{name: member1}]}
  steps:
    - apply:
        resources:
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: place}
            spec:
              resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: cfg}]
              placement: {clusterAffinity: {clusterNames: [member1]}}
          - apiVersion: v1
            kind: ConfigMap
            metadata: {name: cfg}
            data: {v: '1'}
    - name: the binding reports Healthy
      timeout: 5s
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: cfg-configmap}
          status:
            aggregatedStatus: [{clusterName: member1, applied: true, health: Healthy}]
  knownIssues:
    # A kind with no health rule stays Unknown.
    - karmada: "<1.12"
      step: the binding reports Healthy
      rules: [assert]
      link: https://github.com/karmada-io/karmada/pull/5530
