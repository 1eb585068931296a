apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: propagate-dependencies
  labels: {area: propagation}
spec:
  description: A ConfigMap and a Secret follow the workload that uses them, and leave with it.
  federation: {members: [{name: member1}]}
  steps:
    - apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: PropagationPolicy
          metadata: {name: web}
          spec:
            resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
            propagateDeps: true
            placement: {}
    - apply:
        resources:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}}
          - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: correct-horse-battery}}
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 2
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec:
                  containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
                  volumes:
                    - {name: settings, configMap: {name: settings}}
                    - {name: login, secret: {secretName: login}}
    - name: both arrive
      assert:
        cluster: member1
        resources: &both
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
          - {apiVersion: v1, kind: Secret, metadata: {name: login}}
    - delete: {resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}}
    - name: both leave
      assert: {cluster: member1, resources: *both, count: 0}
