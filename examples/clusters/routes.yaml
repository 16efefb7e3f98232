# Alertmanager's routes for this example. Append the inhibit rules of a build to get a whole configuration:
#   cat routes.yaml out/eu/inhibit-rules/inhibit_rules.yaml > alertmanager.yaml
route:
  receiver: platform  # warnings that no route below takes
  group_by: [cluster, alertname]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:  # the first that matches wins
    - matchers: ['node=~"lab-.*"']
      receiver: lab
      group_by: [cluster, node]
    - matchers: ['severity="critical"']
      receiver: pager
      group_by: [cluster, node]  # one page for a node, however many of its devices fail
      repeat_interval: 4h
    - matchers: ['team="facilities"']
      receiver: facilities  # a hot hall is one message
    - matchers: ['team="vision"']
      receiver: vision
      group_by: [cluster, alertname, namespace]
    - matchers: ['team="language"']
      receiver: language
      group_by: [cluster, alertname, namespace]
    - matchers: ['severity="info"']
      receiver: capacity
      repeat_interval: 24h

# A receiver without an integration drops its alerts. Give each yours, such as pagerduty_configs or slack_configs.
receivers:
  - name: pager
  - name: platform
  - name: facilities
  - name: vision
  - name: language
  - name: capacity
  - name: lab
