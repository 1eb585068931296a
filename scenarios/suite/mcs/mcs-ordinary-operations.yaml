apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: mcs-ordinary-operations
  labels: {area: mcs}
spec:
  description: Everyday changes under a MultiClusterService are no churn.
  federation:
    members: [{name: member1}, {name: member2}]
    featureGates: {MultiClusterService: true}
  steps:
    - apply: {file: web.yaml}
    - name: scale to 6
      patch:
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 6}}
    - name: scale to 1
      patch:
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1}}
    - name: scale to 0
      patch:
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 0}}
    - name: scale to 2
      patch:
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}
    - name: each member sees two pods of its own and two of its peer's
      assert: &four-endpoints
        cluster: members
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}, {conditions: {ready: true}}]
        exact: [/endpoints]
        count: 2
    - name: a rolling update
      patch:
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec: {template: {metadata: {annotations: {release: '2'}}}}
    - assert: *four-endpoints
    - name: a Recreate update
      patch:
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec:
            strategy: {type: Recreate, rollingUpdate: null}
            template: {metadata: {annotations: {release: '3'}}}
    - assert: *four-endpoints
    - name: member1's pods are deleted
      delete: {cluster: member1, resource: {apiVersion: v1, kind: Pod}, selector: app=web}
    - name: a port changes
      patch:
        resource: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: 80, targetPort: 8080}]}}
    - name: a label changes
      patch:
        resource: {apiVersion: v1, kind: Service, metadata: {name: web, labels: {tier: front}}}
    - restart: karmada-controller-manager
    - restart: karmada-scheduler
    - restart: member1/kube-controller-manager
    - assert: *four-endpoints
    - name: both changes have reached the members
      assert:
        cluster: members
        resource:
          apiVersion: v1
          kind: Service
          metadata: {name: web, labels: {tier: front}}
          spec: {ports: [{targetPort: 8080}]}
  knownIssues:
    - karmada: "<1.9.1"
      rules: [flap]
      link: https://github.com/karmada-io/karmada/pull/4818
