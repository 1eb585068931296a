apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: anti-affinity-on-incoming-pod
  labels: {area: affinity}
spec:
  description: Any one of an incoming pod's required anti-affinity terms blocks it, each at its own topology.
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
          metadata: {name: other, labels: {app: db}}
          spec:
            nodeName: node-0
            containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
    # A DaemonSet sends one pod to each node, through the scheduler.
    - apply:
        cluster: member1
        resource:
          apiVersion: apps/v1
          kind: DaemonSet
          metadata: {name: probe}
          spec:
            selector: {matchLabels: {probe: 'yes'}}
            template:
              metadata: {labels: {probe: 'yes'}}
              spec:
                containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
                affinity:
                  podAntiAffinity:
                    requiredDuringSchedulingIgnoredDuringExecution:
                      - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}
                      - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {tier: cache}}}
    - name: app=db blocks its zone
      assert:
        cluster: member1
        selector: probe=yes
        resource: &tried
          apiVersion: v1
          kind: Pod
          status: {conditions: [{type: PodScheduled}]}
        count: 3
        cel: objects.filter(p, has(p.spec.nodeName)).map(p, p.spec.nodeName).sort() == ['node-2']
    - patch: {cluster: member1, resource: {apiVersion: v1, kind: Pod, metadata: {name: other, labels: {app: null, tier: cache}}}}
    - delete: &probes {cluster: member1, resource: {apiVersion: v1, kind: Pod}, selector: probe=yes}
    - name: tier=cache blocks its node only
      assert:
        cluster: member1
        selector: probe=yes
        resource: *tried
        count: 3
        cel: objects.filter(p, has(p.spec.nodeName)).map(p, p.spec.nodeName).sort() == ['node-1', 'node-2']
    - patch: {cluster: member1, resource: {apiVersion: v1, kind: Pod, metadata: {name: other, labels: {app: db, tier: cache}}}}
    - delete: *probes
    - name: both block both nodes
      assert:
        cluster: member1
        selector: probe=yes
        resource: *tried
        count: 3
        cel: objects.filter(p, has(p.spec.nodeName)).map(p, p.spec.nodeName).sort() == ['node-2']
    - patch: {cluster: member1, resource: {apiVersion: v1, kind: Pod, metadata: {name: other, labels: {app: mail, tier: null}}}}
    - delete: *probes
    - name: an unrelated pod blocks nothing
      assert:
        cluster: member1
        selector: probe=yes
        resource: *tried
        count: 3
        cel: objects.filter(p, has(p.spec.nodeName)).map(p, p.spec.nodeName).sort() == ['node-0', 'node-1', 'node-2']
