# This cluster runs an older exporter.
extends: base.yaml
dcgm_exporter: {version: 3.3.9-3.6.1}
