apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: karmada-4989-long-name-dependencies
  labels: {area: propagation, fault: upstream}
spec:
  description: Dependencies follow a workload with a long name.
  links: ['https://github.com/karmada-io/karmada/pull/4989']
  federation: {members: [{name: member1}]}
  steps:
    - apply:
        resources:
          - apiVersion: v1
            kind: ConfigMap
            metadata: {name: cfg}
            data: {v: '1'}
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: place}
            spec:
              resourceSelectors:
                - apiVersion: apps/v1
                  kind: Deployment
                  name: a-deployment-whose-name-is-fifty-characters-long-x
              propagateDeps: true
              placement: {clusterAffinity: {clusterNames: [member1]}}
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: a-deployment-whose-name-is-fifty-characters-long-x}
            spec:
              replicas: 1
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec:
                  containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
                  volumes: [{name: cfg, configMap: {name: cfg}}]
    - name: the Deployment arrives
      assert:
        cluster: member1
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: a-deployment-whose-name-is-fifty-characters-long-x}
    - name: its ConfigMap arrives
      timeout: 5s
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: cfg}}
  knownIssues:
    # A label on the dependencies' binding is longer than 63 bytes.
    - karmada: "<1.10"
      step: its ConfigMap arrives
      rules: [assert]
      link: https://github.com/karmada-io/karmada/pull/4989
