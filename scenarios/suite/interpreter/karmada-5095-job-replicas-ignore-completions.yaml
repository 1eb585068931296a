apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: karmada-5095-job-replicas-ignore-completions
  labels: {area: interpreter, fault: upstream}
spec:
  description: A Job needs no more replicas than it has completions.
  links: ['https://github.com/karmada-io/karmada/pull/5095']
  federation: {members: [{name: member1}, {name: member2}]}
  steps:
    - apply:
        resources:
          - apiVersion: policy.karmada.io/v1alpha1
            kind: PropagationPolicy
            metadata: {name: place}
            spec:
              resourceSelectors: [{apiVersion: batch/v1, kind: Job, name: once}]
              placement:
                clusterAffinity: {clusterNames: [member1, member2]}
                replicaScheduling:
                  replicaSchedulingType: Divided
                  replicaDivisionPreference: Weighted
                  weightPreference:
                    staticWeightList:
                      - {targetCluster: {clusterNames: [member1]}, weight: 1}
                      - {targetCluster: {clusterNames: [member2]}, weight: 1}
          - apiVersion: batch/v1
            kind: Job
            metadata: {name: once}
            spec:
              parallelism: 4
              completions: 1
              template:
                spec:
                  restartPolicy: Never
                  containers: [{name: app, image: 'registry.k8s.io/pause:3.10'}]
    - name: the binding asks for one replica
      timeout: 5s
      assert:
        resource:
          apiVersion: work.karmada.io/v1alpha2
          kind: ResourceBinding
          metadata: {name: once-job}
          spec: {replicas: 1}
    - name: exactly one member has the Job
      assert:
        cluster: [member1, member2]
        resource: {apiVersion: batch/v1, kind: Job, metadata: {name: once}}
        cel: size(objects) == 1 && objects[0].spec.completions == 1
        for: 3s
  knownIssues:
    # The Job is scheduled by its parallelism, and one member gets completions 0.
    - karmada: "<1.11"
      step: the binding asks for one replica
      rules: [assert]
      link: https://github.com/karmada-io/karmada/pull/5095
