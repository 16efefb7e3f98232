"""Where kube-state-metrics answers, and what doctor advises when its data is incomplete."""

from dashgen import Advice, ScrapeTarget

_NAME = {"app.kubernetes.io/name": "kube-state-metrics"}

TARGET = ScrapeTarget(
    name="kubernetes",
    job="kube-state-metrics",
    pod_labels=_NAME,
    port=8080,
    service_labels=_NAME,
    service_port_name="http",
    per_node=False,
)

ADVICE = Advice(
    not_collected="Check that kube-state-metrics has nodes and pods in --resources, and that neither its "
    "--metric-allowlist and --metric-denylist nor a relabelling rule drops them.",
    no_workload_labels="Keep the namespace and pod labels of kube-state-metrics: no relabelling rule may drop them.",
)
