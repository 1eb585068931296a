apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: karmada-7844-failed-job-never-shows-failed
  labels: {area: propagation, fault: upstream}
spec:
  description: A Job that failed in its member shows Failed on the control plane.
  links: ['https://github.com/karmada-io/karmada/issues/7844']
  requires: {kubernetes: '>=1.32'}
  federation: {members: [{name: member1}]}
  churn: {kinds: [karmada/Job]}
  steps:
    - apply:
        resources:
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: place}
            spec:
              resourceSelectors: [{apiVersion: batch/v1, kind: Job, name: once}]
              placement: {clusterAffinity: {clusterNames: [member1]}}
          - apiVersion: batch/v1
            kind: Job
            metadata: {name: once}
            spec:
              activeDeadlineSeconds: 2
              template:
                spec:
                  nodeSelector: {no-such: node}
                  restartPolicy: Never
                  containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
    - name: the Job fails in the member
      assert:
        cluster: member1
        resource:
          apiVersion: batch/v1
          kind: Job
          metadata: {name: once}
          status: {conditions: [{type: Failed, status: 'True'}]}
    - name: the template shows Failed
      timeout: 5s
      assert:
        resource:
          apiVersion: batch/v1
          kind: Job
          metadata: {name: once}
          status: {conditions: [{type: Failed, status: 'True'}]}
  knownIssues:
    # The API server refuses Karmada's status, which has Failed without FailureTarget.
    - rules: [rejected]
      link: https://github.com/karmada-io/karmada/issues/7844
    - step: the template shows Failed
      rules: [assert]
      link: https://github.com/karmada-io/karmada/issues/7844
