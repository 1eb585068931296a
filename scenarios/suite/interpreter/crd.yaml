# A workload whose replicas and traffic must both add up across the members.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: frontends.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Frontend, plural: frontends}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties: {replicas: {type: integer}, traffic: {type: integer}}
