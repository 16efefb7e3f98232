"""Sample counts repeat exactly, so small fleets tell how they grow."""

from collections.abc import Iterator

from benchmarks.figure import Figure
from benchmarks.opening import cost
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.sized import sized
from tests.support.grafana_queries import queries
from tests.support.prometheus import prometheus
from tests.support.site import dashboard, default_build

WEEK = 7 * 86_400
SAMPLE_LIMIT = 50_000_000  # Prometheus's default
SMALL, LARGE = 32, 128
OVERVIEWS = {
    "dcgm": ("dcgm", "fleet"),
    "amd": ("amd", "fleet"),
    "ascend": ("ascend", "fleet"),
    "neuron": ("neuron", "fleet"),
    "slurm": ("slurm", "efficiency"),
    "slurmctld": ("slurm",),
    "hami": ("hami", "efficiency"),
    "kubernetes": ("kubernetes",),
    "fabric": ("fabric",),
}
READS_ALL_PODS = ("kubernetes",)  # a pod's phase has no node label, so one node's page cannot narrow it


def measure(devices: int) -> Iterator[Figure]:
    for exporter, pages in OVERVIEWS.items():
        exporters, share = [exporter], 1.0
        if "efficiency" in pages:
            exporters.append("dcgm")
            share = EXPORTERS[exporter].weight / sum(EXPORTERS[name].weight for name in exporters)
        with prometheus(sized(SMALL, exporters, span=WEEK, step=280)) as server:
            for page in pages:
                asked = queries(dashboard(default_build(), page), range_seconds=WEEK)
                peak = cost(server, asked).peak_samples * devices / (SMALL * share)
                what = f"{page} on {exporter}, 7 days: peak samples over the limit"
                yield Figure(what, peak / SAMPLE_LIMIT, 1, f"{peak / 1e6:.1f} M, collapsed rows included")
    for exporter in OVERVIEWS:
        (small, small_picker), (large, large_picker) = (_node_page(exporter, size) for size in (SMALL, LARGE))
        detail = f"{small:,} samples; the picker reads {small_picker} and {large_picker}"
        what = f"{exporter} node page: samples at {LARGE} devices over {SMALL}"
        yield Figure(what, round(large / small, 2), None if exporter in READS_ALL_PODS else 1, detail)


def _node_page(exporter: str, size: int) -> tuple[int, int]:
    """The samples that the open panels read, and those that the variables read. label_values() reads none."""
    model = dashboard(default_build(), f"{EXPORTERS[exporter].catalog}-node")
    reading = {v["name"] for v in model["templating"]["list"] if v["query"].startswith("query_result")}
    with prometheus(sized(size, [exporter], end=1_728_000_000)) as server:
        asked = [query for query in queries(model, server=server, scrape_interval=30) if not query.collapsed]
        panels = cost(server, (query for query in asked if query.kind != "variable"))
        pickers = cost(server, (query for query in asked if query.kind == "variable" and query.title in reading))
    return panels.samples, pickers.samples
