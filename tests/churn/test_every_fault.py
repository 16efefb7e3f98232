"""Every simulated fault of every exporter, in calm weather and in the everyday mess of a cluster.

Each pair of a fault and a disturbance is a cluster of its own, so one run of the rules judges them all.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import pytest

from dashgen.build.builtin import BUILT_IN
from dashgen.demo.backfill import backfill
from dashgen.demo.inject import parse_fault
from dashgen.demo.replay import replay
from dashgen.demo.sim.exporters import EXPORTERS, fault_kinds
from dashgen.demo.sim.faults import DEAD_EXPORTER, EXPORTER_RESTART, FLAKY_SCRAPE, FROZEN_EXPORTER
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.demo.sim.sized import sized
from dashgen.dsl.duration import seconds
from tests.support.prometheus import prometheus
from tests.support.site import build, only, rule_groups

START = 1_728_000_000  # in the past, since Prometheus 3 refuses samples from the future
FAULT, DISTURBED, END = 12, 46, 66  # minutes
HEALTHY = "healthy"
DISTURBANCES = ("flaky", "restart", "gap")
# Only a Slurm job's GPUs are compared with each other, which test_rehearsal covers.
LEFT_OUT = (FLAKY_SCRAPE.name, EXPORTER_RESTART.name, "straggler")
# These serve nothing that must move, so frozen readings look like a quiet cluster.
NEVER_FROZEN = {(name, FROZEN_EXPORTER.name) for name in ("hami", "kubernetes", "fabric")}
FAULTS = [(name, kind) for kind, names in fault_kinds().items() for name in names if kind not in LEFT_OUT]
# These take a second exporter, and tests/rules/cases_fleet.py disturbs both.
JOINED = {("slurm", "idle-allocation"), ("slurmctld", "idle-allocation")}
# HAMi calls a container idle after two hours without a kernel. tests/rules/cases_hami_churn.py disturbs that alert.
TOO_SLOW = {("hami", "idle-allocation")}
FAULTS = [fault for fault in FAULTS if fault not in NEVER_FROZEN | JOINED | TOO_SLOW]


def minute_of(time):
    return round((time - START) / 60)


@dataclass(frozen=True)
class DisturbedFleet(SimulatedFleet):
    """flaky: every third scrape fails. restart: every exporter is replaced, which takes 5 minutes. gap: 8 minutes."""

    disturbance: str = "calm"

    def _state(self, target, time):
        state, minute = super()._state(target, time), minute_of(time)
        if self.disturbance == "flaky":
            return state._replace(answers=state.answers and minute % 3 != 2)
        if self.disturbance == "restart" and minute >= DISTURBED:
            return state._replace(restarts=1, answers=state.answers and minute >= DISTURBED + 5)
        return state

    def history(self, target, times):
        if self.disturbance != "gap":
            yield from super().history(target, times)
            return
        for block in super().history(target, times[:DISTURBED]):  # a stopped Prometheus marks nothing stale
            yield block._replace(timestamped=block.timestamped or block.times[-1] == times[DISTURBED - 1])
        yield from super().history(target, times[DISTURBED + 8 :])


def fleet_with(exporter, kind):
    """The faulty node and the targets that report on it. An exporter with no nodes of its own watches DCGM's."""
    names = [exporter] if EXPORTERS[exporter].weight else ["dcgm", exporter]
    versions = {"dcgm": ["4.9" if kind == "fabric-unhealthy" else "4.5"]}
    fleet = sized(32, names, fields="all", versions=versions, end=START + END * 60, span=END * 60, step=60)
    fault = parse_fault(f"{DEAD_EXPORTER.name if kind == HEALTHY else kind}@{exporter}", fleet, START + FAULT * 60)
    own = (each for each in fleet.targets if each.exporter == exporter)
    near = [
        each for each in own if len(each.machines) > 1 or fault.node in (each.node, *(m.name for m in each.machines))
    ]
    return replace(fleet, targets=tuple(near)).with_faults(*[fault] * (kind != HEALTHY))


def in_cluster(fleet, cluster, disturbance):
    scrapes = (replace(each.scrape, labels={**each.scrape.labels, "cluster": cluster}) for each in fleet.targets)
    targets = tuple(replace(each, scrape=scrape) for each, scrape in zip(fleet.targets, scrapes, strict=True))
    return DisturbedFleet(targets, fleet.end, fleet.span, fleet.step, fleet.faults, disturbance=disturbance)


@cache
def firing(exporter):
    """By fault and disturbance, then by each alert's labels: the minutes in which it fired."""
    groups = rule_groups(build(only(EXPORTERS[exporter].target_type.catalog_name())))
    with prometheus(end=START + END * 60, span=END * 60, step=60) as server:
        for kind in (HEALTHY, *(kind for name, kind in FAULTS if name == exporter)):
            fleet = fleet_with(exporter, kind)
            for disturbance in ("calm", *DISTURBANCES):
                backfill(server.url, in_cluster(fleet, f"{kind}/{disturbance}", disturbance))
        replay(server.url, groups, fleet.times)
        found = defaultdict(dict)
        for alert in server.query_range('ALERTS{alertstate="firing"}'):
            cluster = alert["metric"].pop("cluster")
            found[tuple(cluster.split("/"))][frozenset(alert["metric"].items())] = [
                minute_of(time) for time, _ in alert["values"]
            ]
    return found


def loud(alerts):
    return {labels: minutes for labels, minutes in alerts.items() if ("severity", "info") not in labels}


@pytest.mark.parametrize("disturbance", ["calm", *DISTURBANCES])
@pytest.mark.parametrize("exporter", EXPORTERS)
def test_a_healthy_node_raises_nothing(exporter, disturbance):
    assert loud(firing(exporter)[HEALTHY, disturbance]) == {}


@pytest.mark.parametrize(("exporter", "kind"), FAULTS)
def test_a_fault_fires_in_time(exporter, kind):
    alerts = firing(exporter)[kind, "calm"]
    assert alerts
    assert min(minutes[0] for minutes in alerts.values()) <= FAULT + 30
    assert all(minutes[0] >= FAULT for minutes in loud(alerts).values())
    if (exporter, kind) == ("kubernetes", DEAD_EXPORTER.name):  # the cluster's own monitoring pages for it
        assert (len(alerts), loud(alerts)) == (1, {})
    elif kind in (DEAD_EXPORTER.name, FROZEN_EXPORTER.name):
        assert [minutes[-1] for minutes in loud(alerts).values()] == [END]


@pytest.mark.parametrize("disturbance", DISTURBANCES)
@pytest.mark.parametrize(("exporter", "kind"), FAULTS)
def test_a_disturbance_neither_prevents_nor_interrupts_nor_repeats_an_alert(exporter, kind, disturbance):
    calm, disturbed = firing(exporter)[kind, "calm"], firing(exporter)[kind, disturbance]
    if disturbance == "restart" and any("instance" in dict(labels) for labels in calm):
        pytest.skip("an alert about a scrape target names its address, and the new pod has another")
    assert loud(disturbed).keys() == loud(calm).keys()
    lasting = {labels for labels, minutes in calm.items() if minutes[0] <= FAULT + 30 and minutes[-1] == END}
    for labels in lasting | loud(calm).keys():
        minutes = disturbed.get(labels, [])
        assert minutes, dict(labels)
        assert minutes == list(range(minutes[0], END + 1 if labels in lasting else minutes[-1] + 1)), dict(labels)
    assert min(minutes[0] for minutes in disturbed.values()) <= FAULT + 30


def test_every_page_has_a_wait_that_prometheus_restores_after_a_restart():
    """Below its grace period of 10 minutes Prometheus waits anew, so the alert would resolve and page again."""
    alerts = [alert for extension in BUILT_IN for alert in extension.alerts if alert.severity != "info"]
    assert [alert.name for alert in alerts if 0 < seconds(alert.for_) < 600] == []
