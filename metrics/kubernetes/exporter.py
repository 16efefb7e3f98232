"""The labels of kube-state-metrics."""

from dashgen import Exporter, label, workload_label

SOURCE = "kubernetes/kube-state-metrics internal/store"

EXPORTER = Exporter(
    name="kubernetes",
    title="Kubernetes allocation",
    labels=(label("node", "node"), workload_label("namespace"), workload_label("pod")),
    device_key=("node", "resource"),
    device_labels=(),
    repeats="each replica of kube-state-metrics repeats every series, as do the old and new pod in a rollout",
)
