apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: karmada-4946-revision-annotation-fight
  labels: {area: propagation, fault: upstream}
spec:
  description: A template's revision annotation is not forced on the member.
  links: ['https://github.com/karmada-io/karmada/pull/4946']
  federation: {members: [{name: member1}]}
  churn: {kinds: [Deployment]}
  steps:
    - apply:
        resources:
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: place}
            spec:
              resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
              placement: {clusterAffinity: {clusterNames: [member1]}}
          - apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: web
              annotations: {deployment.kubernetes.io/revision: '5'}
            spec:
              replicas: 1
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec: {containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]}
    - name: the member has the Deployment
      assert:
        cluster: member1
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
    - name: the Work leaves the annotation out
      timeout: 5s
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha1
          kind: Work
          metadata: {namespace: karmada-es-member1}
          spec:
            workload:
              manifests:
                - kind: Deployment
                  metadata:
                    name: web
                    namespace: ${NAMESPACE}
                    annotations: {deployment.kubernetes.io/revision: null}
    - name: the member keeps its own revision
      assert:
        cluster: member1
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: web
            annotations: {deployment.kubernetes.io/revision: '1'}
        for: 3s
  knownIssues:
    # Karmada and the member's Deployment controller overwrite each other's revision annotation without end.
    - karmada: "<1.10"
      rules: [fight, loop, flap]
      link: https://github.com/karmada-io/karmada/pull/4946
    - karmada: "<1.10"
      step: the Work leaves the annotation out
      rules: [assert]
      link: https://github.com/karmada-io/karmada/pull/4946
