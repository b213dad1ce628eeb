# Critical alerts go to `pager` and the others to `tickets`. Neither delivers anything until you give
# it an integration, such as `webhook_configs: [{url: 'https://pager.example.org/hook'}]`.
# To mail owners about their jobs too, take away each "#+ " and put in your own domain and server.
route:
  receiver: tickets
  # One notification for a cluster's thousand idle array tasks, not one each.
  group_by: [alertname, cluster]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    #+ - receiver: owner
    #+   matchers: ['alertname=~"HpcJob(Idle|GpuIdle|Overrun)|HpcUnderrunBurst"', 'user=~"[-_.a-zA-Z0-9]+"']
    #+   group_by: [cluster, user]
    #+   repeat_interval: 1d
    #+   continue: true
    - receiver: pager
      matchers: ['severity="critical"']
    - receiver: tickets

receivers:
  - name: pager
  - name: tickets
  #+ - name: owner
  #+   email_configs:
  #+     - {to: '{{ .GroupLabels.user }}@example.org', from: hpc@example.org, smarthost: 'mail.example.org:25'}

inhibit_rules:
  # What is known of a cluster whose scheduler does not answer is old.
  - source_matchers: ['alertname="HpcSchedulerUnreachable"']
    target_matchers: ['alertname=~"Hpc.*|Batchsight(SourceFailing|DataStale)"', 'alertname!="HpcSchedulerUnreachable"']
    equal: [cluster]
  # Jobs hang, stick and wait when many nodes are lost.
  - source_matchers: ['alertname="HpcQueueNodesDown"']
    target_matchers: ['alertname=~"HpcJob.*|HpcUnderrunBurst|HpcSchedulingStalled|HpcQueueLongWait"']
    equal: [cluster, queue]
  - source_matchers: ['alertname="HpcNodeDestroysJobs"']
    target_matchers: ['alertname="HpcUnderrunBurst"']
    equal: [cluster]
  - source_matchers: ['alertname="HpcSchedulingStalled"']
    target_matchers: ['alertname=~"HpcQueueLongWait|HpcCloudNodesIdle"']
    equal: [cluster]
  - source_matchers: ['alertname="HpcJobIdle"', 'severity="critical"']
    target_matchers: ['alertname="HpcJobOverrun"']
    equal: [cluster, job_id]
