# What fedrig watch needs. Apply it to the control plane and to each member, and put the user into
# the group fedrig:watchers. Add a rule for any other kind that you name in --kinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fedrig-watch
rules:
  - apiGroups: [""]
    resources: [services, endpoints, pods, nodes, namespaces]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets]
    verbs: [list, watch]
  - apiGroups: [discovery.k8s.io, multicluster.x-k8s.io, networking.karmada.io, policy.karmada.io]
    resources: ["*"]
    verbs: [list, watch]
  - apiGroups: [cluster.karmada.io]
    resources: [clusters]
    verbs: [list, watch]
  # A Work holds whatever Karmada propagates, Secrets too. watch drops those Works unrecorded, but
  # this rule lets its user read them. Without "works", trails skip the Work.
  - apiGroups: [work.karmada.io]
    resources: [resourcebindings, clusterresourcebindings, works]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fedrig-watch
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fedrig-watch}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "fedrig:watchers"}
