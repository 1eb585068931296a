apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: revise-replica-traffic-follows
  labels: {area: interpreter}
spec:
  description: Dividing replicas, and rounding traffic down for small shares and up for large ones, makes both add up.
  federation:
    members: [{name: member1}, {name: member2}, {name: member3}]
    crds: [crd.yaml]
  interpreters:
    - apiVersion: example.com/v1
      kind: Frontend
      operations:
        InterpretReplica: "{'replicas': request.object.spec.replicas}"
        ReviseReplica: |
          {'patch': [
            {'op': 'replace', 'path': '/spec/replicas', 'value': request.replicas},
            {'op': 'replace', 'path': '/spec/traffic', 'value':
              2 * request.replicas < request.object.spec.replicas
                ? request.object.spec.traffic * request.replicas / request.object.spec.replicas
                : request.object.spec.traffic -
                  request.object.spec.traffic * (request.object.spec.replicas - request.replicas) / request.object.spec.replicas}
          ]}
  steps:
    - apply: {file: shop.yaml}
    - name: member1 gets two thirds
      assert:
        cluster: member1
        resource: {apiVersion: example.com/v1, kind: Frontend, metadata: {name: shop}, spec: {replicas: 2, traffic: 67}}
    - name: member2 gets the rest
      assert:
        cluster: member2
        resource: {apiVersion: example.com/v1, kind: Frontend, metadata: {name: shop}, spec: {replicas: 1, traffic: 33}}
    - apply: {file: edge-cases.yaml}
    - name: a single replica takes all the traffic to one member
      assert:
        cluster: members
        resource: {apiVersion: example.com/v1, kind: Frontend, metadata: {name: single}}
        cel: "objects.map(o, o.spec) == [{'replicas': 1, 'traffic': 100}]"
    - name: three equal shares add up to 99, the recipe's limit
      assert:
        cluster: members
        resource: {apiVersion: example.com/v1, kind: Frontend, metadata: {name: thirds}, spec: {replicas: 1, traffic: 33}}
