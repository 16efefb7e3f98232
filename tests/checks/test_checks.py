import json
import re

import pytest

from dashgen.checks.grafana_units import SCALES
from dashgen.checks.near_miss import near_miss
from dashgen.checks.run import CHECKS
from dashgen.dsl import units
from dashgen.promql.quantities import in_bytes
from tests.checks.faults import FAULTS, PER_NODE
from tests.checks.samples import alert, board, findings
from tests.support.shared import ROOT, shared_path

CASES = [pytest.param(name, fault, id=f"{name}-{n}") for name in FAULTS for n, fault in enumerate(FAULTS[name])]


@pytest.mark.parametrize(("check", "fault"), CASES)
def test_a_planted_fault_trips_its_check_and_no_other(check, fault):
    (finding,) = findings(fault.planted)
    assert finding.check == check
    assert fault.says in str(finding)
    assert str(finding).startswith("declared.py:")
    assert finding.level == ("warning" if check in ("double-count", "code-sum") else "error")


@pytest.mark.parametrize(("check", "fault"), CASES)
def test_its_twin_is_quiet(check, fault):
    assert findings(fault.twin) == []


@pytest.mark.parametrize("fault", FAULTS["schema"])
def test_a_valid_part_does_not_vouch_for_a_faulty_one_of_the_same_shape(fault):
    assert findings(fault.twin) == []
    assert [finding.check for finding in findings(fault.planted)] == ["schema"]


def test_every_check_has_a_file_a_fault_and_a_row_in_the_manual():
    folder = ROOT / "dashgen/checks"
    files = {path.stem.replace("_", "-") for path in folder.glob("*.py") if "\nCHECK = " in path.read_text("utf-8")}
    rows = re.findall(r"^\| `([a-z-]+)` \| (\S+) \| (\S+) \|", (ROOT / "docs/checks.md").read_text("utf-8"), re.M)
    assert rows == [(check.id, check.in_build, check.in_lint or "-") for check in CHECKS]
    assert files == {name for name in FAULTS if FAULTS[name]} == {check.id for check in CHECKS}


@pytest.mark.parametrize(
    "query",
    [
        f"avg({PER_NODE} or on (cluster, Host, host) max by (cluster, host) (acme_active) * 100) * 0.01",
        f'label_replace({PER_NODE}, "chosen", "1", "Host", "a|b") unless on (chosen) vector(1)',
        "acme_busy unless on (chip) vector(1)",
        "max(acme_busy) or on (cluster, job) max(acme_active)",
        'count_values by (cluster, Host) ("code", acme_fault)',
        "acme_power_watts / on () group_left () max(acme_power_watts)",
        "avg_over_time(acme_busy[1h]) < 0.5",
        "acme_active <= 100",
        'count by (anything) (ALERTS{alertstate="firing"})',
        "rate(acme_tx[5m]) # dashgen: ignore unit, rate",
    ],
)
def test_idioms_give_no_finding(query):
    assert findings(board(query)) == []


def test_a_heartbeat_needs_no_condition():
    assert findings(alert("vector(1)")) == []


def test_a_finding_shows_the_part_of_a_long_query_that_is_at_fault():
    (finding,) = findings(board(" or ".join([*["acme_active"] * 50, "acme_bussy", *["acme_active"] * 50])))
    place, query, fix = str(finding).splitlines()
    assert place == 'declared.py:7: error: panel "Panel": there is no metric acme_bussy [unknown-metric]'
    assert re.fullmatch(r"  query: \.\.\. .* or acme_bussy or .* \.\.\.", query)
    assert len(query) < 300
    assert fix == "  fix: did you mean acme_busy?"


@pytest.mark.parametrize(
    ("name", "known", "is_slip"),
    [
        ("GPU_TMEP", "GPU_TEMP", True),
        ("GPU_TMP", "GPU_TEMP", True),
        ("GPUTEMP", "GPU_TEMP", True),
        ("gpu_Temp", "GPU_TEMP", True),
        ("chip_tempirture", "chip_temperature", True),
        ("CPU_TEMP", "GPU_TEMP", False),
        ("LINK_RX", "LINK_TX", False),
        ("LANE_L10", "LANE_L1", False),
        ("uncorrectable_rows", "correctable_rows", False),
        ("dbd_queue_size", "dbd_queue", False),
    ],
)
def test_a_sibling_is_no_misspelling(name, known, is_slip):
    assert near_miss(name, [known]) == (known if is_slip else None)


def test_the_unit_ids_are_grafanas():
    listed = shared_path("reference/grafana-units.txt").read_text("utf-8").split()
    pattern = json.loads((ROOT / "dashgen/checks/unit.schema.json").read_bytes())["pattern"]
    assert [unit for unit in listed if not re.search(pattern, unit)] == []
    assert {unit for unit in SCALES if ":" not in unit} <= set(listed)


def test_the_dsls_units_mean_to_grafana_what_they_mean_to_us():
    for unit in vars(units).values():
        if isinstance(unit, units.Unit) and unit.dimension not in ("none", "count"):
            assert SCALES[unit.grafana][:2] == pytest.approx(in_bytes(unit.dimension, unit.factor)), unit
