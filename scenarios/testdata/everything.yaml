# Uses every key and every short form. It is loaded, and never run.
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: everything, labels: {area: test}}
spec:
  description: "  два\nlines "
  links: ['https://example.com/1']
  requires: {karmada: '>=1.9', kubernetes: 1.30, backend: fake}
  federation:
    members:
      - {name: one, nodes: 0, labels: {ssd: true}, provider: p, region: r, zones: [a]}
      - name: two
        mode: pull
        joined: false
        schedulerProfiles: [{schedulerName: default-scheduler}]
        nodes:
          - name: big
            capacity: {cpu: 4, memory: 8Gi}
            taints: ['a=b:NoSchedule', 'c:NoExecute', {key: d, effect: PreferNoSchedule}]
      - name: three
    crds:
      - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: apps.example.com}}
    featureGates: {Failover: true}
    components: [karmada-scheduler-estimator]
    args: {karmada-scheduler: [--v, '4'], two/kube-scheduler: [--v=3]}
    overrides:
      - {karmada: '<1.10', args: {karmada-scheduler: [--v=2]}, featureGates: {Failover: false}}
  interpreters:
    - apiVersion: example.com/v1
      kind: App
      operations: {InterpretReplica: "{'replicas': request.object.spec.replicas}"}
  churn:
    kinds: [Service, karmada/Work.work.karmada.io]
    allow: [{rule: flap, kind: Service, name: web, field: /metadata, reason: a test}]
  steps:
    - apply:
        resource: &config
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: c}
          data: {a: 'yes', b: '1.0', '<<': '', c: '${NAMESPACE} ${OTHER}'}
      settle: false
      timeout: 90s
    - create: {resource: {apiVersion: v1, kind: List, items: [*config, *config]}, cluster: [one, two], expectError: exists}
    - replace: {resources: [*config], cluster: members}
    - patch: {resource: {apiVersion: v1, kind: Pod}, selector: a=b, subresource: status, json: [{op: remove, path: /status/x}]}
    - delete: {resource: *config, wait: false}
    - node: {cluster: two, name: big, taint: ['k:NoSchedule'], untaint: [a], labels: {x: null, z: ''}, ready: false}
    - pod: {cluster: one, namespace: other, selector: a=b, ready: true, phase: Running}
    - member: {name: one, labels: {ring: canary}}
    - join: two
    - disconnect: two
    - reconnect: two
    - stop: two/karmada-agent
    - start: two/karmada-agent
    - restart: karmada-scheduler
    - unjoin: two
    - settle: {}
    - sleep: 0s
    - script: |
        echo one
        echo two
    - name: outer ${NAMESPACE}
      repeat:
        times: 2
        steps:
          - name: round ${ITERATION}
            assert:
              resource: {apiVersion: example.com/v1, kind: App, spec: {ratio: 0.5, list: [], gone: null}}
              selector: round=${ITERATION}
              count: 0
              exact: [/spec/list]
              cel: size(objects) < ${ITERATION} || has(saved.before)
              save: before
              for: 1s
    - quiet: {for: 1s, cluster: one, kinds: [Pod], allow: [{reason: a test}], steps: [{stir: {}}, {stir: {with: [reapply], times: 3}}]}
  knownIssues:
    - {karmada: '<1.10', kubernetes: '>=1.30', step: round 2, rules: [assert], link: 'https://example.com/2'}
