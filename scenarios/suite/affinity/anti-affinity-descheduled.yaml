apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: anti-affinity-descheduled
  labels: {area: affinity}
spec:
  description: Replicas that anti-affinity leaves Pending in one member are moved to another by the descheduler.
  federation:
    components: [karmada-scheduler-estimator, karmada-descheduler]
    members:
      # The scheduler sees room for two replicas of five here, but not that it is all on one node.
      - {name: member1, nodes: [{name: node-0, capacity: {pods: 300}}]}
      - {name: member2, nodes: 4}
  steps:
    - apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: PropagationPolicy
          metadata: {name: web}
          spec:
            resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
            placement:
              replicaScheduling:
                replicaSchedulingType: Divided
                replicaDivisionPreference: Weighted
                weightPreference: {dynamicWeight: AvailableReplicas}
    - settle: false
      apply:
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec:
            replicas: 5
            selector: {matchLabels: {app: web}}
            template:
              metadata: {labels: {app: web}}
              spec:
                containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
                affinity:
                  podAntiAffinity:
                    requiredDuringSchedulingIgnoredDuringExecution:
                      - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
    - name: a replica is Pending in member1
      assert:
        cluster: member1
        resource: {apiVersion: v1, kind: Pod, status: {conditions: [{type: PodScheduled, reason: Unschedulable}]}}
    - name: it is moved to member2
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: web-deployment}
          spec: {clusters: [{name: member1, replicas: 1}, {name: member2, replicas: 4}]}
        exact: [/spec/clusters]
    - name: all five are ready
      assert:
        cluster: karmada
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {replicas: 5, readyReplicas: 5}}
