apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: revise-replica-rounding-overshoots
  labels: {area: interpreter}
spec:
  description: Dividing traffic, and rounding replicas up from it, gives four replicas of three.
  federation:
    members: [{name: member1}, {name: member2}]
    crds: [crd.yaml]
  interpreters:
    - apiVersion: example.com/v1
      kind: Frontend
      operations:
        InterpretReplica: "{'replicas': request.object.spec.traffic}"
        ReviseReplica: |
          {'patch': [
            {'op': 'replace', 'path': '/spec/traffic', 'value': request.replicas},
            {'op': 'replace', 'path': '/spec/replicas',
             'value': (request.object.spec.replicas * request.replicas + request.object.spec.traffic - 1) / request.object.spec.traffic}
          ]}
  steps:
    - apply: {file: shop.yaml}
    - name: member1 gets 1.8 replicas, rounded up
      assert:
        cluster: member1
        resource: {apiVersion: example.com/v1, kind: Frontend, metadata: {name: shop}, spec: {replicas: 2, traffic: 60}}
    - name: member2 gets 1.2, rounded up too
      assert:
        cluster: member2
        resource: {apiVersion: example.com/v1, kind: Frontend, metadata: {name: shop}, spec: {replicas: 2, traffic: 40}}
