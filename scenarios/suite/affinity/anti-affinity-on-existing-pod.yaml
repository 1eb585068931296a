apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: anti-affinity-on-existing-pod
  labels: {area: affinity}
spec:
  description: Any one of an existing pod's required anti-affinity terms blocks a newcomer, each at its own topology.
  federation:
    members:
      - name: member1
        nodes:
          - {name: node-0, labels: {zone: a}}
          - {name: node-1, labels: {zone: a}}
          - {name: node-2, labels: {zone: b}}
  steps:
    - apply:
        cluster: member1
        resource:
          apiVersion: v1
          kind: Pod
          metadata: {name: guard, labels: {app: guard}}
          spec:
            nodeName: node-0
            containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
            affinity:
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}
                  - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {tier: cache}}}
    # A DaemonSet sends one pod to each node, through the scheduler.
    - apply:
        cluster: member1
        resources:
          - apiVersion: apps/v1
            kind: DaemonSet
            metadata: {name: db}
            spec:
              selector: {matchLabels: {probe: db}}
              template:
                metadata: {labels: {probe: db, app: db}}
                spec: &app {containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]}
          - apiVersion: apps/v1
            kind: DaemonSet
            metadata: {name: cache}
            spec:
              selector: {matchLabels: {probe: cache}}
              template:
                metadata: {labels: {probe: cache, tier: cache}}
                spec: *app
          - apiVersion: apps/v1
            kind: DaemonSet
            metadata: {name: both}
            spec:
              selector: {matchLabels: {probe: both}}
              template:
                metadata: {labels: {probe: both, app: db, tier: cache}}
                spec: *app
          - apiVersion: apps/v1
            kind: DaemonSet
            metadata: {name: unrelated}
            spec:
              selector: {matchLabels: {probe: unrelated}}
              template:
                metadata: {labels: {probe: unrelated, app: mail}}
                spec: *app
    - name: app=db is kept out of the zone
      assert:
        cluster: member1
        selector: probe=db
        resource: &tried
          apiVersion: v1
          kind: Pod
          status: {conditions: [{type: PodScheduled}]}
        count: 3
        cel: objects.filter(p, has(p.spec.nodeName)).map(p, p.spec.nodeName).sort() == ['node-2']
    - name: tier=cache is kept off the node only
      assert:
        cluster: member1
        selector: probe=cache
        resource: *tried
        count: 3
        cel: objects.filter(p, has(p.spec.nodeName)).map(p, p.spec.nodeName).sort() == ['node-1', 'node-2']
    - name: both are kept off both nodes
      assert:
        cluster: member1
        selector: probe=both
        resource: *tried
        count: 3
        cel: objects.filter(p, has(p.spec.nodeName)).map(p, p.spec.nodeName).sort() == ['node-2']
    - name: an unrelated pod goes anywhere
      assert:
        cluster: member1
        selector: probe=unrelated
        resource: *tried
        count: 3
        cel: objects.filter(p, has(p.spec.nodeName)).map(p, p.spec.nodeName).sort() == ['node-0', 'node-1', 'node-2']
