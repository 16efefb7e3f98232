- id: dashgen-lint
  name: dashgen lint
  description: Check the PromQL in Grafana dashboards and Prometheus rules.
  entry: dashgen lint --skip-unrelated
  language: python
  files: \.(json|ya?ml|rules)$
  require_serial: true
