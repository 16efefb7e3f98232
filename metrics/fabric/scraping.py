"""Where node_exporter answers, and what doctor advises when its data is incomplete."""

from dashgen import Advice, ScrapeTarget

_LABELS = {"app.kubernetes.io/name": "prometheus-node-exporter"}

# Its own job name keeps a second scrape out of the dashboards that other projects build on job="node-exporter".
TARGET = ScrapeTarget(name="fabric", job="fabric-node-exporter", pod_labels=_LABELS, port=9100, service_labels=_LABELS)

ADVICE = Advice(
    not_collected="No port counter is read on EFA, and nothing can change that. Otherwise, check that no "
    "metric_relabel_configs rule drops them, that node_exporter runs without --no-collector.infiniband, and that its "
    "--path.sysfs is the host's /sys."
)
