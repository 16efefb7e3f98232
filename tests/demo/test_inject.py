"""Faults as users type them, and fitting the demo to a site."""

import pytest

from dashgen.demo import rehearsal
from dashgen.demo.inject import describe, parse_fault
from dashgen.demo.sim.exporters import EXPORTERS, fault_kinds
from dashgen.demo.sim.sized import sized
from dashgen.dsl.errors import UsageError
from dashgen.dsl.site import CatalogSettings, Matcher, Site

END = 1_800_000_000
FLEET = sized(160, fields="all", versions={"dcgm": ["4.5", "4.9"]}, end=END)


@pytest.mark.parametrize(
    ("spec", "meaning"),
    [
        ("xid-79", "xid-79 on gpu-01 device 0 (dcgm)"),
        ("overheating@ascend", "overheating on npu-01 device 0 (ascend)"),
        ("overheating@npu-02:7", "overheating on npu-02 device 7 (ascend)"),
        ("dead-exporter@slurm", "dead-exporter on syncer (slurm)"),
        ("dead-exporter@shared-01", "dead-exporter on shared-01 (dcgm)"),
        ("dead-exporter@hami/shared-01", "dead-exporter on shared-01 (hami)"),
        ("link-down@npu-02:8082", "link-down on npu-02 device 0 (ascend)"),
        ("idle-allocation@slurm", "idle-allocation on slurm-01 (slurm)"),
    ],
)
def test_places(spec, meaning):
    assert describe(parse_fault(spec, FLEET, END)) == meaning


def test_every_kind_finds_a_place_and_faults_spread_over_nodes():
    fleet = FLEET
    for kind in fault_kinds():
        fleet = fleet.with_faults(parse_fault(kind, fleet, END))
    assert [fault.node for fault in fleet.faults[:3]] == ["gpu-01", "gpu-02", "gpu-03"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("xid79", "did you mean 'xid-79'?"),
        ("xid-79@", "is no fault"),
        ("x" * 100_000, "is no fault"),
        ("xid-79@gpu-1", "did you mean 'gpu-01'?"),
        ("xid-79@gpu-01:8", "Its devices are 0 to 7"),
        ("xid-79@ascend", "a fault of dcgm, not of ascend"),
        ("dead-exporter@gpu-01:1", "Leave out :1"),
        ("flapping-link@shared-01", "would not show flapping-link"),
        ("xid-31@gpu-01:0", "there is already xid-31 on gpu-01"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals_say_the_fix(spec, message):
    with pytest.raises(UsageError) as refusal:
        parse_fault(spec, FLEET.with_faults(parse_fault("xid-31", FLEET, END)), END)
    assert message in str(refusal.value)
    assert len(str(refusal.value)) < 400


def injected(fleet, *specs):
    for spec in specs:
        fleet = fleet.with_faults(parse_fault(spec, fleet, END))
    return fleet


def test_a_slurm_node_can_be_named_as_its_alerts_name_it():
    (machine,) = {each.slurmd for target in FLEET.targets for each in target.machines if each.name == "slurm-02"}
    assert describe(parse_fault(f"node-down@{machine}", FLEET, END)) == "node-down on slurm-02 (slurm)"


def test_a_full_fleet_spreads_faults_and_avoids_dead_exporters():
    fleet = injected(sized(24, ["dcgm"], end=END), "dead-exporter", *["xid-79"] * 4)
    assert [fault.node for fault in fleet.faults] == ["gpu-01", "gpu-02", "gpu-03", "gpu-02", "gpu-03"]


@pytest.mark.parametrize(
    ("specs", "reason"),
    [
        (["dead-exporter@gpu-02", "xid-79@gpu-02"], "dead-exporter on gpu-02 (dcgm)"),
        (["frozen-exporter@slurm", "node-down@slurm"], "frozen-exporter on syncer (slurm)"),
        (["dead-exporter@gpu-02", "xid-79@gpu-03"], ""),
        (["dead-exporter"], ""),
    ],
)
def test_a_silent_exporter_is_named_as_hiding_a_fault(specs, reason):
    fleet = injected(FLEET, *specs)
    hiding = rehearsal.hidden_by(fleet.faults[-1], fleet, END)
    assert (describe(hiding) if hiding else "") == reason


def test_a_fault_that_the_fleet_cannot_show_is_refused():
    plain = sized(8, ["dcgm"], end=END)
    with pytest.raises(UsageError, match="--fields all"):
        parse_fault("thermal-throttling", plain, END)
    with pytest.raises(UsageError, match="needs slurm"):
        parse_fault("node-down", plain, END)


def test_hurrying_shortens_only_long_waits():
    rules = [{"alert": "A", "for": "1h30m"}, {"alert": "B", "for": "5s"}, {"alert": "C"}, {"record": "d"}]
    (group,) = rehearsal.with_short_waits([{"name": "g", "interval": "1m", "rules": rules}], 5)
    assert group == {"name": "g", "interval": "5s", "rules": [{"alert": "A", "for": "10s"}, *rules[1:]]}


def test_targets_take_the_labels_that_the_site_selects_on():
    unmet = Matcher("team", "=~", "hw|infra")
    dcgm = CatalogSettings((Matcher("job", "=", "gpus"), Matcher("env", "!=", "test"), unmet), node_label="host")
    site = Site(catalogs={"dcgm": dcgm})
    fleet = rehearsal.labelled_for(sized(8, ["dcgm"], end=END), site)
    assert {(sample.labels["job"], sample.labels["host"]) for sample in fleet.stored(END)} == {("gpus", "gpu-01")}
    assert list(rehearsal.unmatched_selectors(fleet, site)) == [("dcgm", unmet)]


@pytest.mark.parametrize(
    ("exporter", "pin", "version"),
    [
        ("dcgm", (4, 5, 2), "4.5"),
        ("dcgm", (4, 6, 0), "4.8.3"),
        ("dcgm", (4, 9, 0), "4.9"),
        ("hami", (2, 10, 0), "2.10"),
        ("hami", (2, 4, 1), "2.8"),
        ("neuron", (2, 25, 0), ""),
    ],
)
def test_a_pin_chooses_the_simulated_version(exporter, pin, version):
    assert EXPORTERS[exporter].nearest_version(pin) == version
