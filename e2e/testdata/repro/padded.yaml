# The recreate of mcs-service-replaced, among 15 steps and 3 members.
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: padded}
spec:
  federation:
    members: [{name: member1}, {name: member2}, {name: member3}]
    featureGates: {MultiClusterService: true}
  steps:
    - apply:
        resource: &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {colour: blue}}
    - apply: {file: workload.yaml}
    - apply: {file: policy-for-both.yaml}
    - apply:
        resource:
          apiVersion: networking.karmada.io/v1alpha1
          kind: MultiClusterService
          metadata: {name: web}
          spec:
            types: [CrossCluster]
            providerClusters: [{name: member1}, {name: member2}]
            consumerClusters: [{name: member1}, {name: member2}]
    - assert: {cluster: member2, resource: {apiVersion: v1, kind: Service, metadata: {name: web}}}
    - member: {name: member3, labels: {tier: spare}}
    - node: {cluster: member3, name: node-0, labels: {disk: ssd}}
    - patch:
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}
    - stir: {with: [nodes], times: 2}
    - apply:
        cluster: member3
        resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: local}}
    - sleep: 100ms
    - repeat:
        times: 10
        steps:
          - replace:
              resource:
                apiVersion: v1
                kind: Service
                metadata: {name: web}
                spec:
                  selector: {app: web}
                  ports: [{name: http, port: 80}]
    - assert: {resource: *settings}
    - delete: {resource: *settings}
