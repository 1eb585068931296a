apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: propagate-spread-by-region
  labels: {area: propagation}
spec:
  description: Spread constraints pick one member in each of two regions.
  federation:
    members:
      - {name: member1, region: east}
      - {name: member2, region: east}
      - {name: member3, region: west}
  steps:
    - apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: PropagationPolicy
          metadata: {name: web}
          spec:
            resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
            placement:
              spreadConstraints:
                - {spreadByField: region, minGroups: 2, maxGroups: 2}
                - {spreadByField: cluster, minGroups: 2, maxGroups: 2}
    - apply: {file: ../common/deployment.yaml}
    - name: one eastern member and the western one run it
      assert:
        cluster: members
        resource: {apiVersion: apps/v1, kind: Deployment, status: {readyReplicas: 2}}
        cel: size(objects) == 2 && size(clusters.member3) == 1
        for: 1s
