"""What doctor knows of the built-in exporters beyond their catalogs. Any other catalog gets the defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from dashgen.deploy.targets import TARGETS
from dashgen.dsl.metric import MetricFacts


@dataclass(frozen=True, kw_only=True)
class Vendor:
    switch_on: str = "Switch these on in the exporter, and check that no metric_relabel_configs rule drops them."
    name_pods: str = "Have the exporter add the pod and namespace of each device's workload."
    name_nodes: str = ""  # a way besides relabelling
    counters_file: bool = False  # it serves just the fields that a dcgm-exporter counters file lists
    divided: str = ""  # the `absent_when` that holds exactly where series have a part label
    zero_until: Mapping[str, str] = field(default_factory=dict)  # by `absent_when`: earlier versions serve a 0
    labels_since: Mapping[str, str] = field(default_factory=dict)  # labels that only later versions have
    always_since: Mapping[str, str] = field(default_factory=dict)  # and those that they never leave out
    version_label: str = ""  # holds the exporter's exact version


_VENDORS = {
    "dcgm": Vendor(
        switch_on="Add these lines to dcgm-exporter's counters file (its -f), then restart it. "
        "A name that its version does not know stops it. The dcgm-counters output writes the whole file.",
        name_pods="On Kubernetes, set DCGM_EXPORTER_KUBERNETES=true and mount /var/lib/kubelet/pod-resources.",
        name_nodes="From 3.1.6 it is enough to set NODE_NAME from spec.nodeName, without --no-hostname.",
        counters_file=True,
        divided="MIG is on",
        zero_until={"no XID has occurred": "4.4.2"},
        labels_since={"pod_uid": "4.4.0"},
        always_since={"pci_bus_id": "3.3.7"},
    ),
    "neuron": Vendor(
        switch_on="Add their metric groups to neuron-monitor's configuration file. "
        "The CloudWatch add-on's leaves out the system and runtime CPU metrics.",
        name_pods="On EKS, run neuron-monitor-prometheus.py with --enable-k8s-info (Neuron 2.23 and later).",
    ),
    "ascend": Vendor(
        switch_on="Check that their groups are switched on in NPU-Exporter (7.3 and later), and read its log: "
        "a failed read removes the series.",
        name_pods="Chip metrics name their pod from NPU-Exporter 6.0.RC3. Restart it after a kubelet restart.",
        version_label="exporterVersion",
    ),
    "slurm": Vendor(switch_on="Check the syncer's version and log, and that no relabelling rule drops them."),
    "hami": Vendor(
        switch_on="Check that no relabelling rule drops them. A monitor without host series cannot reach NVML.",
        version_label="version",
    ),
}


def vendor(catalog: str) -> Vendor:
    return _VENDORS.get(catalog, Vendor())


@lru_cache(maxsize=4096)
def endpoint(metric: MetricFacts) -> str:
    """Where an exporter has several kinds of target, the kind that this metric's group or name points to."""
    for target in TARGETS:
        kind = target.name.partition("-")[2]
        if kind and target.catalog == metric.exporter.name and (kind == metric.group or f"{kind}_" in metric.name):
            return target.name
    return ""
