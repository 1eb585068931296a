apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: revise-replica-traffic-by-override
  labels: {area: interpreter}
spec:
  description: The webhook divides replicas, and an OverridePolicy sets the traffic of each member.
  federation:
    members: [{name: member1}, {name: member2}]
    crds: [crd.yaml]
  interpreters:
    - apiVersion: example.com/v1
      kind: Frontend
      operations:
        InterpretReplica: "{'replicas': request.object.spec.replicas}"
        ReviseReplica: "{'patch': [{'op': 'replace', 'path': '/spec/replicas', 'value': request.replicas}]}"
  steps:
    - apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: OverridePolicy
          metadata: {name: shop}
          spec:
            resourceSelectors: [{apiVersion: example.com/v1, kind: Frontend, name: shop}]
            overrideRules:
              - targetCluster: {clusterNames: [member1]}
                overriders: {plaintext: [{path: /spec/traffic, operator: replace, value: 60}]}
              - targetCluster: {clusterNames: [member2]}
                overriders: {plaintext: [{path: /spec/traffic, operator: replace, value: 40}]}
    - apply: {file: shop.yaml}
    - name: member1 gets two replicas and 60
      assert:
        cluster: member1
        resource: {apiVersion: example.com/v1, kind: Frontend, metadata: {name: shop}, spec: {replicas: 2, traffic: 60}}
    - name: member2 gets one and 40
      assert:
        cluster: member2
        resource: {apiVersion: example.com/v1, kind: Frontend, metadata: {name: shop}, spec: {replicas: 1, traffic: 40}}
