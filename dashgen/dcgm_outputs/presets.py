"""What differs between platforms in how dcgm-exporter runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dashgen.dsl.site import ScrapeSettings, Site
from dashgen.dsl.version import Version
from dashgen.metrics.dcgm.scraping import TARGET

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
    counters_key: str = "metrics"  # in the ConfigMap
    run_by: str = ""  # what deploys the exporter, if dashgen does not
    namespace: str = ""  # where that puts it
    labels: Mapping[str, str] = field(default_factory=dict)  # of its pods and its Service there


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
    "gpu-operator": Preset(
        counters_key="dcgm-metrics.csv",
        run_by="the GPU Operator",
        namespace="gpu-operator",
        labels={"app": "nvidia-dcgm-exporter"},
    ),
    "sunk": Preset(tolerations={"sunk.coreweave.com/lock": "NoExecute"}, limits={"cpu": "200m", "memory": "512Mi"}),
}


def with_preset(site: Site) -> Site:
    """The site, with the preset's namespace and labels wherever `scrape` gives none."""
    preset, given = PRESETS[site.exporter.preset], site.scrape.get(TARGET.key, ScrapeSettings())
    if not preset.run_by:
        return site
    scrape = replace(
        given,
        namespace=given.namespace or preset.namespace,
        pod_labels=given.pod_labels or preset.labels,
        service_labels=given.service_labels or preset.labels,
    )
    return replace(site, scrape={**site.scrape, TARGET.key: scrape})
