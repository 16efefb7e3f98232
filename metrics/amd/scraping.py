"""Where device-metrics-exporter answers, and what doctor advises when its data is incomplete."""

from dashgen import Advice, ScrapeTarget

# The Helm chart and the GPU operator share this pod label. Their Services' labels and port names differ.
TARGET = ScrapeTarget(
    name="amd",
    job="amd-metrics-exporter",
    pod_labels={"app.kubernetes.io/name": "metrics-exporter"},
    port=5000,
    namespace="kube-amd-gpu",
    host_labels=("hostname",),
    counters_typed_gauge=True,
)

ADVICE = Advice(
    not_collected="If /etc/metrics/config.json has a list under GPUConfig.Fields, add these to it in capitals and "
    "without the prefix. Then restart the exporter: a field that had no value at its first poll stays off until then. "
    "A virtual machine cannot read them all.",
    no_workload_labels="Before 1.3.1, add POD, NAMESPACE and CONTAINER to GPUConfig.Labels in config.json. On "
    "Kubernetes, mount /var/lib/kubelet/pod-resources. Under Slurm, install AMD's prolog and epilog.",
    wrong_node_name="In a plain container, it is enough to give the container the host's name.",
    compare_devices=False,  # later partitions lack most readings, and an MI250's second die its power
)
