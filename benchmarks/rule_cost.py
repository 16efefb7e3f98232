"""What one evaluation of each catalog's rules reads, and how many series they add, on a small simulated fleet."""

from collections.abc import Iterator

from benchmarks.figure import Figure
from benchmarks.opening import cost
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.sized import sized
from tests.support.grafana_queries import Query
from tests.support.prometheus import prometheus
from tests.support.site import build, only, rule_groups

DEVICES = 64  # counts grow in proportion, so a small fleet is enough
SHARED_DEVICES = ("hami",)  # its helper series grow with the pods that share each device


def measure(_devices: int) -> Iterator[Figure]:
    for name, exporter in EXPORTERS.items():
        groups = rule_groups(build(only(exporter.catalog)))
        # An hour covers every window, and rules run as often as scrapes, which is their dearest case.
        fleet = sized(DEVICES, [name] if exporter.weight else ["dcgm", name], span=3600, step=30)
        with prometheus(fleet, rules=groups) as server:
            rules = [Query("rule", "", rule["expr"], True, 0, 0) for group in groups for rule in group["rules"]]
            yield Figure(f"{name}: samples a device for one evaluation", cost(server, rules).samples / DEVICES, 600)
            series = server.value('count({__name__=~"dashgen:.+"})')
            yield Figure(f"{name}: helper series a device", series / DEVICES, None if name in SHARED_DEVICES else 10)
