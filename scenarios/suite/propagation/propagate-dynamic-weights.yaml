apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: propagate-dynamic-weights
  labels: {area: propagation}
spec:
  description: Replicas are divided by the room that each member has.
  federation:
    members: [{name: member1, nodes: 3}, {name: member2, nodes: 1}]
  steps:
    - apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: PropagationPolicy
          metadata: {name: web}
          spec:
            resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
            placement:
              replicaScheduling:
                replicaSchedulingType: Divided
                replicaDivisionPreference: Weighted
                weightPreference: {dynamicWeight: AvailableReplicas}
    - apply:
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec:
            replicas: 8
            selector: {matchLabels: {app: web}}
            template:
              metadata: {labels: {app: web}}
              spec:
                containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
    - name: eight divide 6/2
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: web-deployment}
          spec: {clusters: [{name: member1, replicas: 6}, {name: member2, replicas: 2}]}
        exact: [/spec/clusters]
    - name: all eight are ready
      assert:
        cluster: karmada
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 8, readyReplicas: 8}}
