"""The simulator against the reference tables and against arithmetic."""

import csv
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

from dashgen.demo.sim import dcgm_names, gpu
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.dcgm_nodes import add_dcgm
from dashgen.demo.sim.exporters import EXPORTERS, fault_kinds
from dashgen.demo.sim.faults import EXPORTER_FAULTS, Fault
from dashgen.demo.sim.fleet import SimulatedFleet, SimulatedScrape
from dashgen.demo.sim.showcase import showcase
from dashgen.demo.sim.sized import sized
from tests.support.prometheus import parse_exposition
from tests.support.shared import ROOT, shared_path

END = 1_800_000_000
CORE_ONLY = ("amd", "fabric", "kubernetes")  # their simulators leave out the many names that no panel reads
ERROR_COUNTER = re.compile(
    r"(?i)err(?!or_code)|replay|recovery|crc|bad_|fcs|rty|ecc_[sd]be|remap|link_up_num|ecc_events_t"
)


def reference(exporter):
    with shared_path("reference", f"{exporter}.tsv").open(encoding="utf-8", newline="") as table:
        return {row["name"]: row for row in csv.DictReader(table, delimiter="\t")}


def exposed(fleet, exporter, time=END):
    targets = [target for target in fleet.targets if target.exporter == exporter]
    return [sample for target in targets for sample in fleet.exposed(target, time) or ()]


def keyed(samples):
    return {(sample.name, frozenset(sample.labels.items())): sample.value for sample in samples}


def values(samples, name, **labels):
    return [s.value for s in samples if s.name == name and labels.items() <= s.labels.items()]


def one_gpu_node(**options):
    build = Builder(END)
    add_dcgm(build, build.machine("node", 2, busy=1, shares=options.pop("shares", 1)), **options)
    return SimulatedFleet(tuple(build.targets), END)


def never_emitted(row):
    gone = row["set"] in ("a5-only", "removed-in-2.8")
    return gone or row["behaviour"] == "never emitted" or "slot 0 is not emitted" in row["meaning"]


@pytest.mark.parametrize("exporter", EXPORTERS)
def test_the_showcase_has_every_name_of_the_reference_and_no_other(exporter):
    rows, samples = reference(exporter), exposed(showcase(end=END), exporter)
    names = {re.sub(r"_L\d+", "_L0", sample.name) for sample in samples}
    names |= {label for sample in samples for label in sample.labels if label.startswith("DCGM_")}
    if exporter in CORE_ONLY:
        names = {name.removeprefix("amd_") for name in names}
        assert {name for name, row in rows.items() if row["set"] == "core"} <= names <= rows.keys()
    else:
        assert names == {name for name, row in rows.items() if not never_emitted(row)}


@pytest.mark.parametrize(
    ("exporter", "version"),
    [("ascend", "7.3"), ("ascend", "26.1"), ("neuron", "trn2"), ("slurm", ""), ("hami", "2.10")],
)
def test_labels_are_those_of_the_reference(exporter, version):
    rows = reference(exporter)
    for sample in exposed(sized(32, [exporter], versions={exporter: [version]}, end=END), exporter):
        optional = {"namespace", "pod_name", "container_name"} if exporter == "neuron" else set()
        assert set(sample.labels) - optional == set(rows[sample.name]["labels"].split(",")) - {"", "-"}, sample


def test_4_9_renames_and_scales_as_the_reference_says():
    old, new = (exposed(one_gpu_node(version=version, fields="all"), "dcgm") for version in ("4.8.3", "4.9"))
    compared = 0
    for name, row in reference("dcgm").items():
        if found := re.match(r"4\.9\.0 name of DCGM_FI_(\w+); (?:same value|value = old x ([\de.-]+))", row["meaning"]):
            factor = float(found[2] or 1)
            assert dcgm_names.spelling(found[1], "4.9") == (name, factor)
            before = values(old, f"DCGM_FI_{found[1]}")
            assert values(new, name) == pytest.approx([value * factor for value in before])
            compared += bool(before)
    assert compared > 40


@pytest.mark.parametrize(
    ("capture", "options"),
    [("dcgm-4x-l40s.prom", {"model": gpu.L40S}), ("dcgm-4x-vgpu.prom", {"model": gpu.VGPU})],
)
def test_default_fields_are_those_of_a_real_capture(capture, options):
    real = {name for name, _, _ in parse_exposition(shared_path("scrapes", capture).read_text())}
    assert {sample.name for sample in exposed(one_gpu_node(**options), "dcgm")} == real


def test_mig_repeats_the_board_and_has_no_utilization():
    samples = exposed(one_gpu_node(model=gpu.A100, shares=3, mig=True), "dcgm")
    power = values(samples, "DCGM_FI_DEV_POWER_USAGE", gpu="0")
    assert len(power) == 3
    assert len(set(power)) == 1
    assert len(set(values(samples, "DCGM_FI_PROF_GR_ENGINE_ACTIVE", gpu="0"))) == 3
    assert values(samples, "DCGM_FI_DEV_GPU_UTIL") == []


def test_time_slices_add_up_to_the_device():
    samples = exposed(one_gpu_node(model=gpu.T4, shares=3, virtual_gpus=True, version="4.8.3"), "dcgm")
    mine = [sample for sample in samples if sample.name == "DCGM_FI_DEV_GPU_UTIL" and sample.labels["gpu"] == "0"]
    (whole,) = [sample.value for sample in mine if "pod" not in sample.labels]
    assert len(mine) == 4
    assert sum(sample.value for sample in mine if "pod" in sample.labels) == pytest.approx(whole, abs=1)


def test_clashing_labels_are_stored_as_prometheus_stores_them():
    target = {"job": "j", "pod": "exporter", "namespace": "monitoring"}
    sample = {"pod": "work", "namespace": "", "gpu": "0"}
    assert SimulatedScrape(target).stored(sample) == {**target, "exported_pod": "work", "gpu": "0"}
    assert SimulatedScrape(target, honor_labels=True).stored(sample) == {"job": "j", "pod": "work", "gpu": "0"}


def test_a_value_does_not_depend_on_which_other_times_are_asked_for():
    fleet = showcase(end=END, step=300)
    for time in (END - 1500, END):
        from_history = {
            (name, frozenset(block.labels.items())): column[block.times.index(time)]
            if isinstance(column, list)
            else column
            for target in fleet.targets
            for block in fleet.history(target, fleet.times)
            if time in block.times
            for name, column in block.readings.items()
        }
        alone = showcase(end=END).stored(time)
        assert len(keyed(alone)) == len(alone), "a series is exposed twice"
        assert from_history == keyed(alone)


def test_the_seed_chooses_the_jobs():
    first, again, other = (sized(16, ["dcgm"], end=END, seed=seed).stored(END) for seed in (1, 1, 2))
    assert first == again
    assert values(first, "DCGM_FI_DEV_GPU_UTIL") != values(other, "DCGM_FI_DEV_GPU_UTIL")


@pytest.mark.parametrize("faults", [(), ("idle-allocation",), ("straggler", "idle-allocation")])
def test_energy_is_the_integral_of_power_across_jobs_and_faults(faults):
    fleet = sized(1, ["dcgm"], fields="nine", end=END, span=16 * 3600, step=10)  # longer than the schedule's cycle
    injected = (
        Fault(kind, "dcgm", "gpu-01", END - 9000 + 900 * n, END - 3000 + 900 * n) for n, kind in enumerate(faults)
    )
    blocks = list(fleet.targets[0].blocks(fleet.times, fleet.with_faults(*injected).faults))
    watts = [value for block in blocks for value in block.readings["DCGM_FI_DEV_POWER_USAGE"]]
    millijoules = [value for block in blocks for value in block.readings["DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION"]]
    assert len({block.labels.get("pod") for block in blocks}) > 10
    assert all(71 <= (after - before) / 10_000 <= 700 for before, after in pairwise(millijoules))
    assert (millijoules[-1] - millijoules[0]) / 1000 == pytest.approx(sum(watts[1:]) * 10, rel=1e-3)


def test_a_fleet_with_no_fault_is_healthy():
    fleet = showcase(faults=False, end=END)
    first, last = keyed(fleet.stored(END - 3600)), keyed(fleet.stored(END))
    errors = [key for key in first.keys() & last.keys() if ERROR_COUNTER.search(key[0])]
    assert len(errors) > 300
    assert [key for key in errors if first[key] != last[key]] == []
    temperatures = [
        value
        for (name, _), value in (*first.items(), *last.items())
        if re.search(r"(GPU|MEMORY)_TEMP(_CELSIUS)?$|_temperature", name)
    ]
    assert 60 < max(temperatures) < 83
    assert {value for (name, _), value in last.items() if name == "up"} == {1}


def test_slurm_and_hami_describe_the_gpus_that_dcgm_reports():
    fleet = sized(96, ["dcgm", "slurm", "hami"], end=END)
    dcgm, slurm, hami = (exposed(fleet, name) for name in ("dcgm", "slurm", "hami"))
    gpus = [sample for sample in dcgm if sample.name == "DCGM_FI_DEV_GPU_UTIL"]
    held = [sample for sample in gpus if sample.labels.get("container") == "slurmd"]
    for name, expected in (("total", held), ("alloc", [sample for sample in held if sample.value])):
        by_node = {s.labels["node"]: s.value for s in slurm if s.name == f"slurm_node_gpu_{name}" and s.value}
        assert by_node == Counter(sample.labels["pod"] for sample in expected) != {}
    assert values(slurm, "slurm_queue_running") == [len(values(slurm, "slurm_job_state", state="RUNNING"))]
    assert values(slurm, "slurm_queue_pending") == [sum(values(slurm, "slurm_jobs_pending"))]
    shared = {s.labels["device_uuid"]: s.value for s in hami if s.name == "hami_host_gpu_utilization_ratio"}
    assert shared == {s.labels["UUID"]: s.value for s in gpus if s.labels["Hostname"].startswith("shared")} != {}


def test_slurm_statistics_return_to_zero_at_midnight():
    fleet, midnight = sized(64, ["slurm"], end=END), END - END % 86_400
    before, after = (
        values(exposed(fleet, "slurm", t), "slurm_scheduler_jobs_started") for t in (midnight - 1, midnight)
    )
    assert before[0] > 100
    assert after == [0]


@pytest.mark.parametrize("devices", [1, 5, 7, 80, 161, 1000])
def test_a_sized_fleet_has_exactly_its_size(devices):
    assert sized(devices, end=END).devices == devices
    assert sized(devices, ["neuron", "dcgm"], clusters=("a", "b"), end=END).devices == devices


@pytest.mark.parametrize(
    ("kind", "exporter"), [(name, each) for name, exporters in fault_kinds().items() for each in exporters]
)
def test_a_fault_shows_from_its_start_and_only_on_its_node(kind, exporter):
    healthy = sized(32, [exporter], fields="all", versions={"dcgm": ["4.9"]}, end=END)
    first = next(target for target in healthy.targets if target.exporter == exporter and target.shows(kind))
    others = [target for target in healthy.targets if target.exporter == exporter and target is not first]
    node = first.node if fault_kinds()[kind][exporter] in EXPORTER_FAULTS else first.machines[0].name
    faulty = healthy.with_faults(Fault(kind, exporter, node, END - 75))
    assert faulty.exposed(first, END - 76) == healthy.exposed(first, END - 76)
    # What kube-state-metrics serves changes only when a pod does.
    later = END + 3600 if (kind, exporter) == ("frozen-exporter", "kubernetes") else END
    assert faulty.exposed(first, later) != healthy.exposed(first, later)
    for target in others[:1]:
        assert faulty.exposed(target, END) == healthy.exposed(target, END)


@pytest.mark.parametrize(
    ("kind", "name", "expected"),
    [
        ("nvlink-recovery-failure", "DCGM_FI_DEV_NVLINK_RECOVERY_FAILED_TOTAL", [0, 3]),  # at 0, 60 and 120 seconds
        ("nvlink-recovery-failure", "DCGM_FI_DEV_NVLINK_RECOVERY_EVENT_TOTAL", [0, 3]),
        ("nvlink-recovery-failure", "DCGM_FI_DEV_NVLINK_RECOVERY_SUCCESSFUL_TOTAL", [0, 0]),
        ("fabric-manager-failure", "DCGM_FI_DEV_FABRIC_MANAGER_STATUS", [4, 4]),
        ("fabric-unhealthy", "DCGM_FI_DEV_FABRIC_HEALTH_SUMMARY", [1, 2]),
        ("reset-required", "DCGM_FI_DEV_GET_GPU_RECOVERY_ACTION", [0, 1]),
    ],
)
def test_fabric_and_recovery_faults_give_dcgms_codes(kind, name, expected):
    fleet = one_gpu_node(model=gpu.B200, version="4.9", fields="all")
    assert (
        values(exposed(fleet.with_faults(Fault(kind, "dcgm", "node", END - 150, device=1)), "dcgm"), name) == expected
    )


def test_a_restarted_dcgm_exporter_has_forgotten_an_xid():
    fleet = one_gpu_node().with_faults(
        Fault("xid-31", "dcgm", "node", END - 600), Fault("exporter-restart", "dcgm", "node", END - 100, END - 70)
    )
    assert values(exposed(fleet, "dcgm", END - 101), "DCGM_FI_DEV_XID_ERRORS") == [31]
    assert values(exposed(fleet, "dcgm"), "DCGM_FI_DEV_XID_ERRORS") == []


def test_a_repair_clears_flags_and_keeps_lifetime_counts():
    fault = Fault("uncorrected-ecc", "dcgm", "node", END - 300, device=1)
    during = exposed(one_gpu_node(fields="all").with_faults(fault), "dcgm")
    after = exposed(one_gpu_node(fields="all").with_faults(replace(fault, end=END - 10)), "dcgm")
    assert values(during, "DCGM_FI_DEV_XID_ERRORS", gpu="1", err_code="48") == [48]
    assert values(during, "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL") == [0, 3]  # at 0, 120 and 240 seconds
    assert values(after, "DCGM_FI_DEV_XID_ERRORS") == []
    assert values(after, "DCGM_FI_DEV_ECC_DBE_AGG_TOTAL") == [0, 3]


def test_the_simulator_knows_nothing_of_the_catalogs():
    script = "import sys, dashgen.demo.sim.sized; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=ROOT
    ).stdout
    assert "dashgen.demo.sim.dcgm" in modules
    assert "dashgen.metrics" not in modules
