apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: override-ignores-cluster-label-change
  labels: {area: propagation, fault: upstream}
spec:
  description: An override that selects members by label follows a change of a member's labels.
  federation: {members: [{name: member1}]}
  steps:
    - apply:
        resources:
          - apiVersion: policy.karmada.io/v1alpha1
            kind: OverridePolicy
            metadata: {name: tweak}
            spec:
              resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
              overrideRules:
                - targetCluster: {labelSelector: {matchLabels: {ring: canary}}}
                  overriders:
                    plaintext:
                      - path: /spec/template/spec/containers/0/image
                        operator: replace
                        value: registry.k8s.io/pause:3.9
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: place}
            spec:
              resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
              placement: {clusterAffinity: {clusterNames: [member1]}}
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 1
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec: {containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]}
    - name: the member runs the plain image
      assert:
        cluster: member1
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec:
            template: {spec: {containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]}}
          status: {readyReplicas: 1}
    - member: {name: member1, labels: {ring: canary}}
    - name: the override is applied
      timeout: 5s
      assert:
        cluster: member1
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec:
            template: {spec: {containers: [{name: app, image: 'registry.k8s.io/pause:3.9'}]}}
  knownIssues:
    # Only a restart of the controller manager applies it.
    - step: the override is applied
      rules: [assert]
