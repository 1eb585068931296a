apiVersion: fedrig/v1
kind: Scenario
metadata:
  name: quota-late-joiner
  labels: {area: quota}
spec:
  description: A member that joins later gets its share.
  federation: {members: [{name: member1}, {name: member2, joined: false}]}
  steps:
    - apply: {file: quota.yaml}
    - name: member2 has none yet
      timeout: 5s
      assert:
        cluster: member2
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}}
        count: 0
    - join: member2
    - name: member2 has its limit
      assert:
        cluster: member2
        resource: {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: 2500m}}}
