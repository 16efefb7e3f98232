# Build it with: dashgen build -c examples/acme/dashgen.yaml -o /tmp/acme
extensions: [acme.py]
catalogs:
  dcgm: {}
  acme:
    selector: 'job="acme-exporter"'
alerts:
  AcmeTooHot: {threshold: 80}
