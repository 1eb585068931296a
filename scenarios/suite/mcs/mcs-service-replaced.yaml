apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: mcs-service-replaced
  labels: {area: mcs}
spec:
  description: Replacing a Service with the same content leaves its copies in place, though a policy also names it.
  links: [https://github.com/karmada-io/karmada/pull/4712]
  federation:
    members: [{name: member1}, {name: member2}]
    featureGates: {MultiClusterService: true}
  steps:
    - apply: {file: web.yaml}
    - name: a policy also places the Service, on member1 only
      apply:
        resource:
          apiVersion: policy.karmada.io/v1alpha1
          kind: PropagationPolicy
          metadata: {name: web-service}
          spec:
            resourceSelectors: [{apiVersion: v1, kind: Service, name: web}]
            placement: {clusterAffinity: {clusterNames: [member1]}}
    - name: each member sees its own and its peer's endpoints
      assert:
        cluster: members
        resource:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          endpoints: [{conditions: {ready: true}}]
        count: 2
    - repeat:
        times: 16
        steps:
          - name: the Service is replaced with itself
            replace:
              resource:
                apiVersion: v1
                kind: Service
                metadata: {name: web}
                spec:
                  selector: {app: web}
                  ports: [{name: http, port: 80}]
  knownIssues:
    # The replace drops the label by which the MultiClusterService claims the Service, so the
    # policy takes the binding to member1 until it is claimed again.
    - step: the Service is replaced with itself
      rules: [recreate, outage, flap]
      link: https://github.com/karmada-io/karmada/pull/4712
    - karmada: "<1.9.1"
      rules: [flap]
      link: https://github.com/karmada-io/karmada/pull/4818
