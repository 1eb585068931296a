# Writes only. The response holds the resourceVersion that joins an entry to its change.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  - level: None
    verbs: [get, list, watch]
  - level: None
    resources:
      - {group: "", resources: [events, serviceaccounts/token]}
      - {group: events.k8s.io}
      - {group: coordination.k8s.io}
      - {group: authentication.k8s.io}
      - {group: authorization.k8s.io}
  # The API server's own bootstrap.
  - level: None
    users: [system:apiserver]
    resources:
      - {group: rbac.authorization.k8s.io}
      - {group: flowcontrol.apiserver.k8s.io}
  # Bodies that are secret, or large and of no use.
  - level: Metadata
    resources:
      - {group: "", resources: [secrets]}
      - {group: apiextensions.k8s.io}
  - level: RequestResponse
