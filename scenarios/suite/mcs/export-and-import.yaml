# The Service is exported from member1 and imported into member2.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: export}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Service, name: web}, {apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ServiceExport}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: import}
spec:
  resourceSelectors: [{apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ServiceImport}]
  placement: {clusterAffinity: {clusterNames: [member2]}}
---
apiVersion: multicluster.x-k8s.io/v1alpha1
kind: ServiceExport
metadata: {name: web}
---
apiVersion: multicluster.x-k8s.io/v1alpha1
kind: ServiceImport
metadata: {name: web}
spec:
  type: ClusterSetIP
  ports: [{name: http, port: 80, protocol: TCP}]
