apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: revise-replica-names-its-cluster
  labels: {area: interpreter}
spec:
  description: A ReviseReplica request says which member the replicas are for.
  links: [https://github.com/karmada-io/karmada/issues/4845]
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
    - apply: {file: shop.yaml}
    - name: the webhook is asked for each share
      assert:
        resources:
          - {apiVersion: fedrig/v1, kind: InterpreterCall, request: {operation: ReviseReplica, replicas: 2}}
          - {apiVersion: fedrig/v1, kind: InterpreterCall, request: {operation: ReviseReplica, replicas: 1}}
    - name: the request names the member
      timeout: 2s
      assert:
        resource: {apiVersion: fedrig/v1, kind: InterpreterCall, request: {operation: ReviseReplica, replicas: 2}}
        # Any field will do, whatever upstream calls it.
        cel: objects.exists(call, call.request.exists(field, field.lowerAscii().contains('cluster')))
  knownIssues:
    - step: the request names the member
      rules: [assert]
      link: https://github.com/karmada-io/karmada/issues/4845
