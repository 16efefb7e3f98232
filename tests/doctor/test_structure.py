"""A user's own catalog, small enough that each verdict can be worked out by hand."""

import pytest

from dashgen import (
    Alert,
    Catalog,
    Column,
    Dashboard,
    DeviceInventory,
    Exporter,
    Extension,
    Hardware,
    Metrics,
    Row,
    Runbook,
    Signals,
    Spelling,
    Stat,
    Table,
    firing_alerts,
    held,
    label,
    last_seen,
    raw,
    recorded,
    units,
    workload_label,
)
from dashgen.dsl.site import Matcher
from tests.doctor.asking import doctor, files
from tests.support.site import only

ACME = Exporter(
    "acme",
    "Acme",
    labels=(
        label("node", "host"),
        label("device", "slot"),
        label("model", "board"),
        *map(workload_label, ("namespace", "pod")),
    ),
    versions=("1.0", "2.0"),
    prefixes=("acme_",),
    lookalikes=("acme_rival_info",),
)
metrics = Metrics(ACME, labels=("host", "slot", "board", "namespace", "pod"))
LOAD = metrics.gauge("acme_load", units.RATIO, "Load.", renamed=(Spelling("acme_load_ratio", since="2.0"),))
HEAT = metrics.gauge("acme_heat", units.RATIO, "Heat.", labels=("sensor",), valid=">= 0 <= 1")
WEAR = metrics.gauge("acme_wear", units.RATIO, "Wear.", optional=True)
FAULT = metrics.gauge("acme_fault", units.RATIO, "Fault.", absent_when="nothing has failed")
FAN = metrics.gauge("acme_fan", units.RATIO, "Fan.", hardware=Hardware("air-cooled", lacking="Liquid"))
LATER = metrics.gauge("acme_later", units.RATIO, "New.", since="2.0")
CATALOG = Catalog(ACME, (LOAD, HEAT, WEAR, FAULT, FAN, LATER), (LOAD,), Signals(devices=LOAD.per_device()))
load, heat, wear, fault, fan, later = (metric.per_device() for metric in CATALOG.metrics)

INVENTORY = DeviceInventory("acme_board", LOAD.or_else(WEAR).per_device())
kept_wear = recorded("acme:wear", wear, "Wear.")

# The data has load and heat, on a liquid-cooled board of version 1.
CASES = {
    "Present": (heat > 0.9, "live"),
    "Missing": (wear > 0.9, "blind"),
    "Healthy": (fault > 0, "quiet"),
    "OtherHardware": (fan > 0.9, "no-hardware"),
    "OtherVersion": (later > 0.9, "blind"),
    "Fallback": (heat.otherwise(wear) > 0.9, "live"),
    "FallenBack": (wear.otherwise(heat) > 0.9, "live"),
    "OneBranch": ((heat > 0.9).otherwise(wear > 0.9), "partial"),
    "BranchForOtherHardware": ((heat > 0.9).otherwise(fan > 0.9), "live"),
    "BranchForOtherVersion": ((heat > 0.9).otherwise(later > 0.9), "live"),
    "NoBranch": ((fan > 0.9).otherwise(wear > 0.9), "blind"),
    "Both": ((heat > 0.9).only(wear), "blind"),
    "Quotient": (heat / wear > 1, "blind"),
    "HealthyAndMissing": ((fault > 0).only(wear), "blind"),
    "MissingOnOtherHardware": ((fan > 0).only(wear), "no-hardware"),
    "Unless": ((heat > 0.9).unless(wear), "live"),
    "UnlessOfMissing": ((wear > 0.9).unless(heat), "blind"),
    "Matched": (HEAT.where(sensor="core").per_device() > 0.9, "live"),
    "NotMatchedNow": (HEAT.where(sensor="inlet").per_device() > 0.9, "quiet"),
    "NoWorkload": (LOAD.per_holder() < 0.1, "unconfirmed"),
    "Raw": (raw("acme_heat > 1 and acme_wear > 1", units.RATIO, exporter=ACME), "blind"),
    "NameByRegex": (raw('{__name__=~"acme_we.*"} > 1', units.RATIO, exporter=ACME), "blind"),
    "OrElse": (HEAT.or_else(WEAR).nonzero().per_device(), "live"),
    "OrElseOfHealthy": (FAULT.or_else(WEAR).nonzero().per_device(), "quiet"),
    "OrElseOfNothing": (WEAR.or_else(FAN).per_device() > 0.9, "blind"),
    "RawOrIsNoFallback": (raw("max(acme_heat > 0 or acme_wear > 0)", units.RATIO, exporter=ACME), "partial"),
    "BesideAnAlert": (firing_alerts().max("node", "device").otherwise((wear > 0.9).count("node", "device")), "partial"),
    "Helper": (recorded("acme:heat", heat, "Heat.").latest() > 0.9, "live"),
    "HelperOfMissing": (kept_wear.latest() > 0.9, "blind"),
    "HelperOfHelper": (last_seen("acme:worn", kept_wear > 0.9, "Worn."), "blind"),
    "Held": (held("acme:hot", heat > 0.9, load, "Hot."), "live"),
    "HeldMissing": (held("acme:worn_out", wear > 0.9, load, "Worn out."), "blind"),
    "HeldHealthy": (held("acme:failed", fault > 0, load, "Failed."), "quiet"),
    "HeldBranch": (held("acme:either", (heat > 0.9).otherwise(wear > 0.9), load, "Either."), "partial"),
    "Described": (INVENTORY.described(heat > 0.9), "live"),
    "DescribedMissing": (INVENTORY.described(wear > 0.9), "blind"),
    "DescribedOtherHardware": (INVENTORY.described(fan > 0.9), "no-hardware"),
    "DescribedFallback": (INVENTORY.described(heat).otherwise(INVENTORY.described(wear)) > 0.9, "live"),
    "Lost": (INVENTORY.lost, "live"),
    "Absent": (raw("absent(acme_wear)", units.NONE, exporter=ACME), "live"),
}
RUNBOOK = Runbook(meaning="m", impact="i", diagnose=("d",), remedy="r", source="s")
PANELS = (
    Stat("False zero", "d", (wear > 0.9).count().or_zero(load.count())),
    Stat("True zero", "d", (fault > 0).count().or_zero(load.count())),
    Table("Columns", "d", ("node",), (Column("Heat", heat), Column("Wear", wear))),
)
EXTENSION = Extension(
    catalogs=(CATALOG,),
    alerts=tuple(
        Alert(name, query, severity="warning", summary="s", description="d", runbook=RUNBOOK)
        for name, (query, _) in CASES.items()
    ),
    dashboards=(Dashboard("acme", "Acme", "d", (Row("", PANELS),)),),
)


def node(host="a", names=("load", "heat"), board="Liquid 1", more=""):
    return "".join(f'acme_{name}{{host="{host}",slot="0",board="{board}",sensor="core"{more}}} 0.5\n' for name in names)


@pytest.fixture
def examine(tmp_path):
    def examine(text, **settings):
        (tmp_path / "acme.prom").write_text(text)
        return doctor(files(tmp_path / "acme.prom"), only("acme", **settings), (EXTENSION,))

    return examine


def test_a_verdict_follows_the_structure_of_the_query(examine):
    diagnosis = examine(node())
    assert diagnosis.alerts == {name: status for name, (_, status) in CASES.items()}
    shown = {title: status for (uid, title), status in diagnosis.panels.items() if uid == "dashgen-acme"}
    assert shown == {"False zero": "blind", "True zero": "live", "Columns": "partial"}
    assert diagnosis.finding("not-collected")["metrics"] == ["acme_wear"]
    assert diagnosis.finding("not-in-version")["metrics"] == ["acme_later"]
    assert diagnosis.finding("no-hardware")["metrics"] == ["acme_fan"]
    assert diagnosis.exporters["acme"]["versions"] == ["<2.0.0"]


def test_a_metric_on_some_nodes_only_is_an_error_that_names_the_others(examine):
    diagnosis = examine(node("a", ("load", "heat", "wear")) + node("b") + node("c", ("load", "heat", "wear")))
    assert diagnosis.alerts["Missing"] == "partial"
    assert diagnosis.finding("not-collected")["level"] == "error"
    assert "on 1 of 3 targets (b)" in diagnosis.text("not-collected")


def test_hardware_excuses_only_the_models_that_lack_it(examine):
    assert examine(node("a") + node("b", ("load", "fan"), "Air 1")).alerts["OtherHardware"] == "live"
    assert examine(node("a") + node("b", board="Air 1")).alerts["OtherHardware"] == "blind"


def test_two_metrics_on_different_nodes_make_no_quotient(examine):
    assert examine(node("a", ("load", "heat")) + node("b", ("load", "wear"))).alerts["Quotient"] == "blind"


def test_a_wrong_pin_is_the_cause(examine):
    diagnosis = examine(node(more=',pod="p"'), version="2.0")
    assert diagnosis.alerts["NoWorkload"] == "blind"
    assert "catalogs.acme.version is 2.0.0" in diagnosis.text("wrong-version")
    diagnosis = examine(node(more=',job="j",pod="own",exported_pod="p"'), label_scheme="plain")
    assert diagnosis.alerts["NoWorkload"] == "blind"
    assert "label_scheme is plain, but the labels are exported" in diagnosis.text("wrong-label-scheme")


def test_an_idle_node_beside_a_busy_one_is_quiet_not_doubtful(examine):
    diagnosis = examine(node("a", more=',pod="p"') + node("b"))
    assert diagnosis.alerts["NoWorkload"] == "live"
    assert "no-workload-labels" not in diagnosis.causes


def test_a_selector_is_checked_wherever_the_data_has_its_label(examine):
    wanted = (Matcher("job", "=~", "acme.*"),)
    assert examine(node(), selector=wanted).alerts["Present"] == "live"  # the scrape has yet to add it
    wrong = examine(node(more=',job="other"'), selector=wanted)
    assert wrong.alerts["Present"] == "blind"
    assert "job is other" in wrong.text("selector")
    some = examine(node("a", more=',job="acme"') + node("b", ("load",), more=',job="other"'), selector=wanted)
    assert some.alerts["Present"] == "live"
    assert "1 target (other)" in some.text("left-out")


@pytest.mark.parametrize(
    ("host", "is_id"),
    [
        ("0a1b2c3d4e5f", True),
        ("0a1b2c3d4e5f:9400", True),
        ("ab12" * 16, True),
        ("gpu-0a1b2c3d4e5f", False),
        ("face01", False),
    ],
)
def test_a_node_named_by_its_container(examine, host, is_id):
    assert ("node-is-container" in examine(node(host)).causes) == is_id


def test_a_regex_that_backtracks_without_end_in_python_is_judged(examine):
    wanted = (Matcher("host", "=~", "([a-z0-9]+-?)+"),)
    assert examine(node("a" * 80), selector=wanted).alerts["Present"] == "live"
    assert "selector" in examine(node("a" * 80 + ".internal"), selector=wanted).causes


def test_unknown_names_and_other_software_are_reported(examine):
    ours = node(names=("load", "heat", "sparkle"), more=',job="acme"')
    diagnosis = examine(ours + node("b", ("heat", "rival_info"), more=',job="rival"') + "go_threads 4\n")
    assert diagnosis.exporters["acme"]["jobs"] == ["acme"]
    assert diagnosis.finding("unknown-metric")["metrics"] == ["acme_sparkle"]
    assert "(rival) also serves acme_heat" in diagnosis.text("other-exporter")
