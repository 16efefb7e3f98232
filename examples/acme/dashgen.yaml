# Build it with: dashgen build -c examples/acme/dashgen.yaml -o /tmp/acme
extensions: [acme.py]
catalogs:
  dcgm: {}
  acme:
    selector: 'job="acme-exporter"'
scrape:
  acme: {namespace: acme-system}
outputs: [dashboards, rules, runbooks, pod-monitors]
alerts:
  AcmeTooHot: {threshold: 80}
