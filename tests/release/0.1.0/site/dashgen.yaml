# Every key that 0.1.0 reads.
extensions: [../acme/acme.py]
catalogs:
  dcgm: {selector: 'job="gpu-exporter"', node_label: machine, version: 4.5.2, label_scheme: exported}
  acme: {}
  slurm: {}
cluster_label: region
keep_labels: [rack]
alerts:
  GPUTemperatureHigh:
    threshold: 83.25
    models: {Tesla T4: 88.75}
    for: 11m
    severity: critical
    labels: {team: hardware}
  GPULost: {enabled: false}
runbook_url: https://wiki.example.com/runbooks
recording_rules: true
cost: {device_hour: 2.125, currency: EUR}
outputs: [dashboards, configmaps, grafana-operator, provisioning, rules, rule-files, vm-rules, gmp-rules, runbooks, inhibit-rules, pod-monitors, service-monitors, pod-monitorings, scrape-configs, dcgm-counters, dcgm-exporter]
grafana:
  folder: Platform/Accelerators
  url: https://grafana.example.com
  uid_prefix: east
  datasource: Thanos East
  org_id: 7
  ca_file: ca.pem
  provisioning_path: /srv/boards
kubernetes:
  namespace: observability
  labels: {release: stack-east}
  sidecar_labels: {board: wanted}
  folder_annotation: board_folder
  grafana_labels: {instance: main-grafana}
scrape:
  dcgm:
    namespace: gpu-system
    pod_labels: {app: gpu-pods}
    service_labels: {app: gpu-service}
    port: 9411
    interval: 20s
  slurm:
    hosts: [head-1.example.com]
dcgm_exporter:
  preset: eks
  image: registry.example.com/dcgm-exporter:4.5.2-4.8.1-distroless
  driver_path: /opt/driver
  node_selector: {pool: accelerated}
