# What KWOK does in a kubelet's place. Each stage acts once on an object, so that what a scenario
# does to a node's or pod's status afterwards stands, and a Job's pod runs until told otherwise.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: node-registers}
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
      - {key: '.status.conditions.[] | select(.type == "Ready")', operator: DoesNotExist}
  next:
    statusTemplate: |
      conditions:
        - type: Ready
          status: "True"
          reason: KubeletReady
          lastHeartbeatTime: {{ Now | Quote }}
          lastTransitionTime: {{ Now | Quote }}
      addresses: [{type: InternalIP, address: 127.0.0.1}]
      {{ if not .status.capacity }}
      capacity: {cpu: "32", memory: 256Gi, pods: "110"}
      allocatable: {cpu: "32", memory: 256Gi, pods: "110"}
      {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: pod-starts}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .status.phase, operator: In, values: [Pending]}
  next:
    statusTemplate: |
      {{ $now := Now | Quote }}
      {{ $ip := AddressOf .metadata.uid | Quote }}
      phase: Running
      startTime: {{ $now }}
      podIP: {{ $ip }}
      podIPs: [{ip: {{ $ip }}}]
      conditions:
        - {type: Initialized, status: "True", lastTransitionTime: {{ $now }}}
        - {type: ContainersReady, status: "True", lastTransitionTime: {{ $now }}}
        - {type: Ready, status: "True", lastTransitionTime: {{ $now }}}
      containerStatuses:
      {{ range .spec.containers }}
        - name: {{ .name | Quote }}
          image: {{ .image | Quote }}
          ready: true
          started: true
          restartCount: 0
          state: {running: {startedAt: {{ $now }}}}
      {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: pod-ends}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: Exists}
  next:
    delete: true
