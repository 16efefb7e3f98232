"""What Prometheus stores when an exporter is flaky, restarts or freezes, for every exporter."""

import pytest

from dashgen.demo.endpoints import scrape_configs
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import time_steps
from dashgen.demo.sim.sized import sized
from tests.support.prometheus import prometheus

END = 1_728_000_000
FLAKY, RESTARTED, FROZEN = END - 2400, END - 1500, END - 900
HEALTHY = sized(8 * len(EXPORTERS), end=END, span=2700)
TARGETS = {target.exporter: target for target in reversed(HEALTHY.targets)}  # the first of each
FLEET = HEALTHY.with_faults(
    *(
        Fault(kind, name, target.node, start, start + length)
        for name, target in TARGETS.items()
        for kind, start, length in (
            ("flaky-scrape", FLAKY, 600),
            ("exporter-restart", RESTARTED, 60),
            ("frozen-exporter", FROZEN, 600),
        )
    )
)


def each_exporter(*left_out):
    names = [name for name in TARGETS if name not in left_out]
    return pytest.mark.parametrize("target", [TARGETS[name] for name in names], ids=names)


@pytest.fixture(scope="module")
def server():
    with prometheus(FLEET) as running:
        yield running


def pod(target, time):
    labels = FLEET.scrape_at(target, time).labels
    name = "pod" if "pod" in labels else "job"  # slurmctld runs on the host
    return f'{{{name}="{labels[name]}"}}'


@pytest.mark.parametrize("interval", [5, 15, 30, 60])
def test_every_fifth_scrape_fails_at_any_interval(interval):
    times = time_steps(FLAKY + 2, FLAKY + 10 * interval, interval)
    assert [FLEET.exposed(TARGETS["dcgm"], time) is None for time in times] == [True, *[False] * 4] * 2


@each_exporter()
def test_a_failed_scrape_leaves_only_up_and_timestamped_series(server, target):
    own = pod(target, FLAKY)
    assert server.value(f"avg_over_time(up{own}[599s])", FLAKY + 598) == pytest.approx(0.8)
    left = {each["metric"]["__name__"] for each in server.query(own, FLAKY)}
    assert {name for name in left if not name.startswith(("npu_chip", "npu_container", "container_npu"))} == {"up"}
    assert len(server.query(own, FLAKY + 30)) > 10


@each_exporter("slurmctld")  # it has no pod
def test_a_restart_brings_a_new_pod_and_unless_it_is_the_hosts_a_new_address(server, target):
    old, new = pod(target, RESTARTED - 1), pod(target, RESTARTED)
    (before,), (after,) = server.query(f"up{old}", RESTARTED - 1), server.query(f"up{new}", RESTARTED)
    assert server.query(f"up{old}", RESTARTED) == []
    assert (after["value"][1], server.value(f"up{new}", RESTARTED + 60)) == ("0", 1)
    changed = {name for name, value in after["metric"].items() if before["metric"][name] != value}
    assert changed == ({"pod"} if target.exporter in ("ascend", "neuron", "fabric") else {"pod", "instance"})
    live = [each["labels"] for config in scrape_configs(FLEET, "") for each in config["static_configs"]]
    assert after["metric"]["pod"] in [labels.get("pod") for labels in live]


@each_exporter("kubernetes")  # its readings move only when a pod does
def test_a_frozen_exporter_is_up_and_no_reading_moves_until_the_repair(server, target):
    def moving(time):
        found = server.query(f"{pod(target, END)}[4m]", time)
        return [each for each in found if len({value for _, value in each["values"]}) > 1]

    assert server.value(f"up{pod(target, END)}", FROZEN + 300) == 1
    assert moving(FROZEN - 30)
    assert moving(FROZEN + 300) == []
    assert moving(END)
