"""What differs between platforms when dcgm-exporter runs as a plain DaemonSet."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dashgen.dsl.version import Version

REPOSITORY = "nvcr.io/nvidia/k8s/dcgm-exporter"
TAGS: Mapping[Version, str] = {(3, 0, 4): "3.0.4-3.0.0-ubuntu20.04", (4, 5, 2): "4.5.2-4.8.1-ubuntu22.04"}


@dataclass(frozen=True)
class Preset:
    version: Version = (4, 5, 2)
    driver_path: str = "/usr/local/nvidia"
    gpu_node_label: str = "nvidia.com/gpu.present"
    gpu_node_value: str = "true"  # empty: any value
    tolerations: Mapping[str, str] = field(default_factory=dict)  # effects by taint, beside nvidia.com/gpu
    environment: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, str] = field(default_factory=dict)
    as_root: bool = False


_CCE = Preset(
    version=(3, 0, 4),
    gpu_node_label="accelerator",
    gpu_node_value="",
    environment={"DCGM_EXPORTER_KUBERNETES_GPU_ID_TYPE": "device-name"},
    as_root=True,
)

PRESETS = {
    "bare-metal": Preset(),
    "cce": _CCE,
    "cce-legacy": replace(_CCE, driver_path="/opt/cloud/cce/nvidia"),  # a GPU add-on before 2.0.0
    "eks": Preset(),
    "gke": Preset(
        driver_path="/home/kubernetes/bin/nvidia", gpu_node_label="cloud.google.com/gke-accelerator", gpu_node_value=""
    ),
    "sunk": Preset(tolerations={"sunk.coreweave.com/lock": "NoExecute"}, limits={"cpu": "200m", "memory": "512Mi"}),
}
