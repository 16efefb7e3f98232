# This cluster has a warm hall, and its own Helm release.
extends: base.yaml
alerts:
  GPUTemperatureHigh: {threshold: 90}
kubernetes:
  labels: {release: monitoring}
