# What the three clusters share. docs/clusters.md explains this example.
catalogs:
  dcgm: {}
alert_labels: {env: prod}
teams:
  vision: [vision, 'cv-.*']
  language: ['llm-.*']
exclude: ['namespace="dev"']
alerts:
  GPUTemperatureHigh:
    threshold: 85
    labels: {team: facilities}
kubernetes:
  labels: {release: kube-prometheus-stack}
dcgm_exporter: {preset: gpu-operator, version: 4.5.2-4.8.1}
outputs: [rules, configmaps, runbooks, inhibit-rules, dcgm-counters]
