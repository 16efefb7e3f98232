"""Where each exporter answers when installed as its vendor describes, and how a site's settings change that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from dashgen.dsl.catalog import Catalog
from dashgen.dsl.metric import Kind
from dashgen.dsl.site import ScrapeSettings, Site

_NAME = "app.kubernetes.io/name"
_COMPONENT = "app.kubernetes.io/component"


@dataclass(frozen=True, kw_only=True)
class Target:
    name: str  # its key under `scrape`
    catalog: str
    job: str  # also its container's label, where no port name picks a container
    namespace: str  # empty: the site's own
    pod_labels: Mapping[str, str]
    port: int
    port_name: str = ""  # only where every version names the port
    service_labels: Mapping[str, str] = field(default_factory=dict)  # empty: there is no Service
    service_port_name: str = ""
    per_node: bool = True  # False: one pod reports on the whole cluster
    host_labels: tuple[str, ...] = ()  # the exporter's own labels for its node, which may hold its pod's name
    own_timestamps: bool = False
    counters_typed_gauge: bool = False


TARGETS = (
    Target(
        name="dcgm",
        catalog="dcgm",
        job="dcgm-exporter",
        namespace="",
        pod_labels={_NAME: "dcgm-exporter"},
        port=9400,
        port_name="metrics",
        service_labels={_NAME: "dcgm-exporter"},
        service_port_name="metrics",
        host_labels=("Hostname", "hostname"),
    ),
    Target(
        name="neuron",
        catalog="neuron",
        job="neuron-monitor",
        namespace="neuron-monitor",
        pod_labels={"app": "neuron-monitor"},
        port=8000,
    ),
    Target(
        name="ascend",
        catalog="ascend",
        job="npu-exporter",
        namespace="npu-exporter",
        pod_labels={"app": "npu-exporter"},
        port=8082,
        service_labels={"app": "npu-exporter-svc"},
        own_timestamps=True,
        counters_typed_gauge=True,
    ),
    Target(
        name="slurm",
        catalog="slurm",
        job="sunk-syncer",
        namespace="tenant-slurm",
        pod_labels={_NAME: "sunk-syncer"},
        port=8080,
        port_name="metrics",
        per_node=False,
        counters_typed_gauge=True,
    ),
    Target(
        name="hami-scheduler",
        catalog="hami",
        job="hami-scheduler",
        namespace="kube-system",
        pod_labels={_COMPONENT: "hami-scheduler"},
        port=9395,
        service_labels={_COMPONENT: "hami-scheduler"},
        service_port_name="monitor",
        per_node=False,
    ),
    Target(
        name="hami-monitor",
        catalog="hami",
        job="hami-device-plugin-monitor",
        namespace="kube-system",
        pod_labels={_COMPONENT: "hami-device-plugin"},
        port=9394,
        service_labels={_COMPONENT: "hami-device-plugin"},
        service_port_name="monitorport",
    ),
)


def scrape_settings(target: Target, site: Site) -> ScrapeSettings:
    return site.scrape.get(target.name, ScrapeSettings())


def at_site(target: Target, site: Site) -> Target:
    given = scrape_settings(target, site)
    if given.port:
        target = replace(target, port=given.port, port_name="", service_port_name="")
    if given.pod_labels:  # another installation, which may name its ports otherwise
        target = replace(target, pod_labels=given.pod_labels, port_name="")
    if given.service_labels:
        target = replace(target, service_labels=given.service_labels, service_port_name="")
    return replace(target, namespace=given.namespace or target.namespace or site.kubernetes.namespace)


def counters_typed_gauge(catalogs: Iterable[Catalog]) -> frozenset[str]:
    """The names of counters whose TYPE line says, or may say, gauge."""
    mistyping = {target.catalog for target in TARGETS if target.counters_typed_gauge}
    metrics = (metric for catalog in catalogs if catalog.name in mistyping for metric in catalog.metrics)
    return frozenset(exposed.name for metric in metrics if metric.kind == Kind.COUNTER for exposed in metric.exposed)
