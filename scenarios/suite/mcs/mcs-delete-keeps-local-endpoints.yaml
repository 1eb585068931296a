apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: mcs-delete-keeps-local-endpoints
  labels: {area: mcs}
spec:
  description: Deleting a MultiClusterService leaves each member's own EndpointSlice alone.
  federation:
    members: [{name: member1}, {name: member2}]
    featureGates: {MultiClusterService: true}
  steps:
    - apply: {file: web.yaml}
    - name: each member sees its own and its peer's endpoints
      assert:
        cluster: members
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}]
        count: 2
    - assert:
        cluster: members
        resource: &own
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata:
            labels: {endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io}
          endpoints: [{conditions: {ready: true}}]
        count: 1
        save: before
    - name: the MultiClusterService is deleted
      delete:
        resource: {apiVersion: networking.karmada.io/v1alpha1, kind: MultiClusterService, metadata: {name: web}}
    - name: each member still has the same slice
      timeout: 3s
      assert:
        cluster: members
        resource: *own
        count: 1
        cel: objects.map(o, o.metadata.uid) == saved.before.map(o, o.metadata.uid)
  knownIssues:
    # Karmada deletes the slice that it had only collected, and the member makes another.
    - karmada: ">=1.10"
      rules: [recreate, outage, assert]
    - karmada: "<1.9.1"
      rules: [flap]
      link: https://github.com/karmada-io/karmada/pull/4818
