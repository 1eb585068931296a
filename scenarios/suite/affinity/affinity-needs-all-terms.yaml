apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: affinity-needs-all-terms
  labels: {area: affinity}
spec:
  description: Affinity, unlike anti-affinity, is met only by a pod that matches all of its required terms.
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
    - apply:
        cluster: member1
        resource:
          apiVersion: v1
          kind: Pod
          metadata: {name: second, labels: {tier: cache}}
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
                  podAffinity:
                    requiredDuringSchedulingIgnoredDuringExecution:
                      - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}
                      - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {tier: cache}}}
    - name: two pods that match a term each attract nothing
      assert:
        cluster: member1
        selector: probe=yes
        resource: &tried
          apiVersion: v1
          kind: Pod
          status: {conditions: [{type: PodScheduled}]}
        count: 3
        cel: objects.filter(p, has(p.spec.nodeName)).map(p, p.spec.nodeName).sort() == []
    - patch: {cluster: member1, resource: {apiVersion: v1, kind: Pod, metadata: {name: other, labels: {tier: cache}}}}
    - delete: {cluster: member1, resource: {apiVersion: v1, kind: Pod}, selector: probe=yes}
    - name: one that matches both attracts to its node
      assert:
        cluster: member1
        selector: probe=yes
        resource: *tried
        count: 3
        cel: objects.filter(p, has(p.spec.nodeName)).map(p, p.spec.nodeName).sort() == ['node-0']
