# In place of the three files: one set of rules for a store that holds every cluster, such as Thanos or Mimir.
extends: base.yaml
alerts:
  GPUTemperatureHigh:
    clusters: {eu: 80, asia: 90}
outputs: [rule-files, dashboards, runbooks, inhibit-rules]
