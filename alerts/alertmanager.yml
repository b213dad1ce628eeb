# Critical alerts go to `pager` and the others to `tickets`. Neither delivers anything until you choose
# how. To do so, remove the mark at the start of the lines that you want, and put in your own addresses:
#   "#pagerduty " pages through PagerDuty, "#slack " posts pages to Slack, and "#mail " mails the others.
#   "#+ " also mails owners about their jobs.
templates: [templates/*.tmpl]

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
    #+   group_by: [alertname, cluster, user]
    #+   repeat_interval: 1d
    #+   continue: true
    - receiver: pager
      matchers: ['severity="critical"']
    - receiver: tickets

receivers:
  - name: pager
    #pagerduty pagerduty_configs:
    #pagerduty   - routing_key: YOUR_INTEGRATION_KEY
    #pagerduty     description: '{{ template "batchsight.title" . }}'
    #pagerduty     severity: '{{ or .CommonLabels.severity "critical" }}'
    #pagerduty     details: {firing: '{{ template "batchsight.text" . }}', resolved: ''}
    #pagerduty     links:
    #pagerduty       - {text: What to do, href: '{{ template "batchsight.runbook_url" . }}'}
    #pagerduty       - {text: Dashboard, href: '{{ template "batchsight.dashboard_url" . }}'}
    #slack slack_configs:
    #slack   - api_url: https://hooks.slack.com/services/YOUR/WEBHOOK
    #slack     send_resolved: true
    #slack     title: '{{ template "batchsight.title" . }}'
    #slack     title_link: '{{ template "batchsight.dashboard_url" . }}'
    #slack     fallback: '{{ template "batchsight.title" . }}'
    #slack     text: '{{ template "batchsight.slack" . }}'
  - name: tickets
    #mail email_configs:
    #mail   - to: hpc-support@example.org
    #mail     from: hpc@example.org
    #mail     smarthost: 'mail.example.org:25'
    #mail     send_resolved: true
    #mail     headers: {Subject: '{{ template "batchsight.title" . }}'}
    #mail     text: '{{ template "batchsight.text" . }}'
    #mail     html: '{{ template "batchsight.html" . }}'
  #+ - name: owner
  #+   email_configs:
  #+     - to: '{{ .GroupLabels.user }}@example.org'
  #+       from: hpc@example.org
  #+       smarthost: 'mail.example.org:25'
  #+       headers: {Subject: '{{ template "batchsight.title" . }}'}
  #+       text: '{{ template "batchsight.text" . }}'
  #+       html: '{{ template "batchsight.html" . }}'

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
