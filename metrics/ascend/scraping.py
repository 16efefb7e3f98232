"""Where NPU-Exporter answers, and what doctor advises when its data is incomplete."""

from dashgen import Advice, ScrapeTarget

TARGET = ScrapeTarget(
    name="ascend",
    job="npu-exporter",
    namespace="npu-exporter",
    pod_labels={"app": "npu-exporter"},
    port=8082,
    service_labels={"app": "npu-exporter-svc"},
    own_timestamps=True,
    counters_typed_gauge=True,
)

ADVICE = Advice(
    not_collected="Check that their groups are switched on in NPU-Exporter (7.3 and later), and read its log: "
    "a failed read removes the series.",
    no_workload_labels="Chip metrics name their pod from NPU-Exporter 6.0.RC3. Restart it after a kubelet restart.",
)
