apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: node-affinity-null-expressions
  labels: {area: affinity}
spec:
  description: A required node affinity term with null matchExpressions matches no node, unless it has matchFields.
  federation: {members: [{name: member1}]}
  steps:
    - create:
        cluster: member1
        resources:
          - apiVersion: v1
            kind: Pod
            metadata: {name: empty}
            spec:
              containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
              affinity:
                nodeAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    nodeSelectorTerms:
                      - matchExpressions: null
          - apiVersion: v1
            kind: Pod
            metadata: {name: by-field}
            spec:
              containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
              affinity:
                nodeAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    nodeSelectorTerms:
                      - matchExpressions: null
                        matchFields: [{key: metadata.name, operator: In, values: [node-1]}]
    - name: the empty term is accepted and stays Pending
      assert:
        cluster: member1
        resource:
          apiVersion: v1
          kind: Pod
          metadata: {name: empty}
          status: {phase: Pending, conditions: [{type: PodScheduled, reason: Unschedulable}]}
        for: 1s
    - name: matchFields picks its node
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: Pod, metadata: {name: by-field}, spec: {nodeName: node-1}}
