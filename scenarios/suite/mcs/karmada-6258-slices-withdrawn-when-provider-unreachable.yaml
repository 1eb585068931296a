apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: karmada-6258-slices-withdrawn-when-provider-unreachable
  labels: {area: mcs, fault: upstream}
spec:
  description: A consumer keeps a provider's endpoints while the provider's API server is down.
  links: ['https://github.com/karmada-io/karmada/pull/6258']
  federation:
    members: [{name: member1}, {name: member2}]
    featureGates: {MultiClusterService: true}
  steps:
    - apply:
        resources:
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: place}
            spec:
              resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
              placement: {clusterAffinity: {clusterNames: [member1]}}
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 2
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec: {containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]}
          - apiVersion: v1
            kind: Service
            metadata: {name: web}
            spec: {selector: {app: web}, ports: [{port: 80}]}
          - apiVersion: networking.karmada.io/v1alpha1
            kind: MultiClusterService
            metadata: {name: web}
            spec:
              types: [CrossCluster]
              providerClusters: [{name: member1}]
              consumerClusters: [{name: member2}]
    - name: the consumer has the provider's endpoints
      assert:
        cluster: member2
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}]
        count: 1
    - name: the consumer's slices do not move
      quiet:
        cluster: member2
        kinds: [EndpointSlice]
        for: 2s
        steps:
          - stop: member1/kube-apiserver
          - name: the provider goes NotReady
            assert:
              resource:
                apiVersion: cluster.karmada.io/v1alpha1
                kind: Cluster
                metadata: {name: member1}
                status: {conditions: [{type: Ready, status: 'False'}]}
    - name: the endpoints are still there
      assert:
        cluster: member2
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}]
        count: 1
    - start: member1/kube-apiserver
    - name: the provider is Ready again
      assert:
        resource:
          apiVersion: cluster.karmada.io/v1alpha1
          kind: Cluster
          metadata: {name: member1}
          status: {conditions: [{type: Ready, status: 'True'}]}
    - name: the endpoints are there afterwards
      assert:
        cluster: member2
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}]
        count: 1
  knownIssues:
    # The consumer's copy is deleted at Ready=False, and comes back with a new UID.
    - karmada: "<1.14"
      step: the consumer's slices do not move
      rules: [change]
      link: https://github.com/karmada-io/karmada/pull/6258
    - karmada: "<1.9.1"
      rules: [flap]
      link: https://github.com/karmada-io/karmada/pull/4818
