apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: service-export-and-import
  labels: {area: mcs}
spec:
  description: A ServiceExport in one member and a ServiceImport in another give the importer a derived Service with endpoints.
  steps:
    - apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: ClusterPropagationPolicy
          metadata: {name: mcs-api}
          spec:
            resourceSelectors:
              - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: serviceexports.multicluster.x-k8s.io}
              - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: serviceimports.multicluster.x-k8s.io}
            placement: {}
    - name: both members serve the two kinds
      assert:
        resource:
          apiVersion: cluster.karmada.io/v1alpha1
          kind: Cluster
          status:
            apiEnablements: [{resources: [{kind: ServiceExport}, {kind: ServiceImport}]}]
        count: 2
    - apply: {file: web-in-member1.yaml}
    - apply: {file: export-and-import.yaml}
    - name: the importer has a derived Service with the exporter's endpoints
      assert:
        cluster: member2
        resources:
          - {apiVersion: v1, kind: Service, metadata: {name: derived-web}}
          - apiVersion: discovery.k8s.io/v1
            kind: EndpointSlice
            metadata: {labels: {kubernetes.io/service-name: derived-web}}
            endpoints: [{conditions: {ready: true}}, {conditions: {ready: true}}]
    - name: harmless changes move nothing
      quiet:
        steps:
          - stir: {times: 10}
