"""NPU-Exporter's labels. No metric was ever renamed, so versions differ only in what they add."""

from dashgen import Exporter, label, workload_label

_ON_THE_NODE = "Run `hccn_tool` as root on the node. It comes with the driver, in `/usr/local/Ascend/driver/tools`."

EXPORTER = Exporter(
    name="ascend",
    title="Ascend NPUs",
    vendor="Huawei",
    labels=(
        label("node", "instance", from_target=True),
        label("device", "id", "npuID", exclusive=True),
        label("model", "model_name", "name", exclusive=True),
        workload_label("namespace"),
        label("pod", "pod_name"),
        label("container", "container_name"),
    ),
    versions=("6.0.0", "7.0", "7.1", "7.3", "26.0", "26.1"),
    prefixes=("npu_chip_", "npu_container_", "npu_exporter_", "container_npu_", "vnpu_pod_", "machine_npu_"),
    repeats="a chip has two series for 5 minutes after its pod changes, and on 6.0 one for each vNPU",
    runbook_notes={"hccn_tool": _ON_THE_NODE},
    version_label="exporterVersion",
)

HOLDER_LABELS = ("namespace", "pod_name", "container_name")
CHIP_LABELS = ("id", "model_name", "vdie_id", "pcie_bus_info", *HOLDER_LABELS)
PORT_LABELS = ("udie", "port")  # only A5 has them: the other chips have one port
SEVERAL_PODS = "not_displayed_for_multi_pod"  # after 26.1, in every holder label of a shared chip
