"""Where dcgm-exporter answers, and what doctor advises when its data is incomplete."""

from dashgen import Advice, FieldList, ScrapeTarget

_LABELS = {"app.kubernetes.io/name": "dcgm-exporter"}

TARGET = ScrapeTarget(
    name="dcgm",
    job="dcgm-exporter",
    pod_labels=_LABELS,
    port=9400,
    port_name="metrics",
    service_labels=_LABELS,
    service_port_name="metrics",
    host_labels=("Hostname", "hostname"),
)


def _counters_line(name: str, kind: str, help: str) -> str:
    # The exporter's reader takes no quoting after a space, so the help may hold no comma or quote.
    summary = " ".join(help.replace(",", "").replace('"', "'").split())
    return f"{name}, {kind if kind in ('counter', 'label') else 'gauge'}, {summary}"


COUNTERS_FILE = FieldList("counters file", _counters_line)

ADVICE = Advice(
    not_collected="Add these lines to dcgm-exporter's counters file (its -f), then restart it. "
    "A name that its version does not know stops it. The dcgm-counters output writes the whole file.",
    no_workload_labels="On Kubernetes, set DCGM_EXPORTER_KUBERNETES=true and mount /var/lib/kubelet/pod-resources.",
    wrong_node_name="From 3.1.6 it is enough to set NODE_NAME from spec.nodeName, without --no-hostname.",
    field_list=COUNTERS_FILE,
)
