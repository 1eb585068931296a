# The verbs and options that no built-in scenario uses.
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: verbs}
spec:
  federation: {members: [{name: member1, nodes: 1}]}
  steps:
    - apply:
        resources:
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: all}
            spec:
              resourceSelectors: [{apiVersion: v1, kind: Secret}, {apiVersion: v1, kind: Service}, {apiVersion: batch/v1, kind: Job}]
              placement: {}
          - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter2-hunter2}}
          - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
          - apiVersion: batch/v1
            kind: Job
            metadata: {name: once}
            spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}
    - settle: false
      repeat:
        times: 2
        steps:
          - create:
              resource:
                apiVersion: v1
                kind: ConfigMap
                metadata: {name: 'round-${ITERATION}', namespace: elsewhere, labels: {made: here}}
                data: {kept: '${HOME}', in: '${NAMESPACE}'}
    - patch:
        resource: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: elsewhere}}
        selector: made=here
        json: [{op: add, path: /data/patched, value: 'yes'}]
    - assert:
        resource: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: elsewhere}, data: {kept: '${HOME}', patched: 'yes'}}
        count: 2
        cel: objects.map(o, o.metadata.name) == ['round-1', 'round-2'] && objects[0].data['in'] == '${NAMESPACE}'
    - create:
        resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: round-1, namespace: elsewhere}}
        expectError: already exists
    - patch:
        cluster: member1
        subresource: status
        resource: {apiVersion: v1, kind: Node, metadata: {name: node-0}, status: {allocatable: {cpu: '8'}}}
    - assert: {cluster: member1, resource: {apiVersion: v1, kind: Node, status: {allocatable: {cpu: 8000m}}}}

    - name: a Job's pod runs until it is told to end
      assert: {cluster: member1, resource: {apiVersion: batch/v1, kind: Job, status: {active: 1}}}
    - pod: {cluster: member1, selector: job-name=once, phase: Succeeded}
    - assert: {cluster: member1, resource: {apiVersion: batch/v1, kind: Job, status: {succeeded: 1}}}

    - name: a label that steps set and unset is no flap
      settle: false
      patch: {resource: {apiVersion: v1, kind: Service, metadata: {name: web, labels: {step: one}}}}
    - assert: {cluster: member1, resource: {apiVersion: v1, kind: Service, metadata: {labels: {step: one}}}}
    - patch: {resource: {apiVersion: v1, kind: Service, metadata: {name: web, labels: {step: null}}}}

    - name: a member's return is no churn, and is recorded
      quiet:
        steps:
          - restart: member1/kube-apiserver
          - stir: {with: [reapply, replace], times: 2}
    - apply:
        cluster: member1
        resource: {apiVersion: v1, kind: Pod, metadata: {name: late}, spec: {containers: [{name: app, image: app}]}}
    - assert: {cluster: member1, resource: {apiVersion: v1, kind: Pod, metadata: {name: late}, status: {phase: Running}}}

    - script: grep -q 'name. member1' "$KUBECONFIG" && test "$NAMESPACE" = '${NAMESPACE}'
    - settle: {}
    - sleep: 10ms
    - name: a failure that quotes a Secret
      script: echo "the password is hunter2-hunter2"; exit 7
