import pytest

from dashgen.build.load import load
from dashgen.build.pipeline import checked_documents
from dashgen.cli import main
from tests.support.prometheus import Series, prometheus
from tests.support.shared import ROOT
from tests.support.site import dashboard, shown

HEAD = """\
from grafanalib.core import Target, TimeSeries
from dashgen import *
from dashgen.metrics.dcgm import EXPORTER, health, usage
BOOK = Runbook(meaning="m", impact="i", diagnose=("d",), remedy="r", source="s")
def alert(when, name="Mine", summary="s"):
    return dict(name=name, when=when, severity="info", summary=summary, description="d", runbook=BOOK)
def rows(*panels):
    return Extension(rows={"dcgm": (Row("Mine", panels),)})
OWN = Exporter("own", "Own", labels=(label("node", "host"), label("device", "chip")))
chip = Metrics(OWN, labels=("host", "chip"))
BUSY = chip.gauge("own_busy", units.PERCENT, "h")
def own(signals):
    return Extension(catalogs=(Catalog(OWN, (BUSY,), (BUSY,), signals),))
"""
GRAFANALIB_MISTAKES = {
    "links=[{1}]": "as JSON",
    "links=[1e999]": "as JSON",
    "links=[chr(0xDC80)]": "as JSON",
    "links=loop": "as JSON",
    'targets=["up"]': "targets must be a list such as",
    'targets=[Target(expr=("up",))]': "expr must be a string",
    "targets=[Target(expr=usage.POWER.per_device())]": "expr must be a string",
    'extraJson={"targets": [{"expr": "max(DCGM_FI_DEV_GPU_TMP)"}]}': "GPU_TEMP",
}
MISTAKES = {
    "x = = 1": "SyntaxError",
    "usage.POWR": "AttributeError",
    "import no_such_module": "no_such_module",
    "raise SystemExit(3)": "SystemExit",
    "from dashgen.metrics.dcgm import nothing": "ImportError",
    'Stat("t", "d")': "TypeError",
    'Stat("t", "d", usage.POWER)': "per_device()",
    'usage.POWER.per_device().sum("rack")': "no label 'rack'",
    "usage.POWER.per_device() + usage.TEMPERATURE.per_device()": "W + celsius mixes units",
    "usage.POWER.per_device() > Threshold(80, units.CELSIUS)": "mixes units",
    "1 < usage.POWER.per_device() < 2": "no truth value",
    'Alert(**alert(usage.POWER.per_device() > 1, name="../x"))': "also a file's",
    'Alert(**alert(usage.POWER.per_device() > 1), for_="5 min")': "no duration",
    'Runbook(meaning="m", impact="i", diagnose=("d",), remedy="", source="s")': "remedy is empty",
    "EXTENSION = Extension(alerts=Alert(**alert(usage.POWER.per_device() > 1)))": "tuple of Alerts",
    'EXTENSION = Extension(rows={"dgcm": ()})': "'dgcm'",
    "EXTENSION = Extension(alerts=(Alert(**alert(usage.POWER.per_device())),))": "[alert-condition]",
    'EXTENSION = Extension(alerts=(Alert(**alert(usage.POWER.per_device() > 1, "GPULost")),))': "[duplicate]",
    'EXTENSION = Extension(alerts=(Alert(**alert(usage.POWER.per_device().sum() > 1, summary="{node}")),))': "node",
    'EXTENSION = rows(Stat("t", "d", health.XID.rate().per_device().sum()))': "[rate]",
    'EXTENSION = rows(Stat("t", "d", usage.POWER.per_device().sum(), unit=units.BYTES))': "[unit]",
    'EXTENSION = rows(Stat("t", "d", usage.POWER.where(modleName="x").per_device().sum()))': "modelName",
    'EXTENSION = rows(Stat("t", "d", raw("max(DCGM_FI_DEV_GPU_TMP)", units.CELSIUS)))': "GPU_TEMP",
    'EXTENSION = rows(Stat("t", "d", raw("sum(", units.COUNT)))': "[syntax]",
    'EXTENSION = rows(GrafanalibPanel("t", "d", {}))': "needs a grafanalib panel",
    **{
        f'loop = []; loop.append(loop); EXTENSION = rows(GrafanalibPanel("t", "d", TimeSeries({settings})))': reason
        for settings, reason in GRAFANALIB_MISTAKES.items()
    },
    'Alert(**{**alert(usage.POWER.per_device() > 1), "runbook": "https://wiki"})': "must be a Runbook",
    'Alert(**alert(usage.POWER.per_device() > 1), explains=("GPULost",))': "each item an Alert",
    'Alert(**alert(usage.POWER.per_device() > 1, summary="{{ $labels.node }}"))': "printed as it is",
    'Alert(**alert(usage.POWER.per_device() > 1, summary="{value:.1f}"))': "printed as it is",
    'Threshold("90")': "must be a number",
    "usage.POWER.where(gpu=0)": "must be text",
    'raw("up", "watts")': "must be a Unit",
    'Stat("t", "d", usage.POWER.per_device(), levels=(Level("GPULost", "red"),))': "a number or an Alert",
    'Table("t", "d", ("node"), (Column("c", usage.POWER.per_device()),))': "needs a comma",
    'Table("t", "d", ("node",), (Column("c", usage.POWER.per_device()),), limit=0)': "limit starts at 1",
    'Dashboard("x", "t", "d", (), variables=("model",))': "each item a Variable",
    'Variable("model", "up")': "a Metric or a Query",
    'Exporter("My chips", "t")': "a-z and 0-9",
    'Exporter("x", "t", prefixes=("x_"))': "needs a comma",
    'chip.gauge("x-y", units.WATTS, "h")': "no metric name",
    'chip.gauge("x", units.WATTS, "h", valid="positive")': "no comparison",
    'chip.gauge("x", units.WATTS, "h", since="two")': "not a version",
    'chip.gauge("x", units.WATTS, "h", parts="mean")': "'sum' or 'avg'",
    'chip.enum("x", {"ok": 1}, "h")': "from a whole number to text",
    "Catalog(OWN, (BUSY,), ())": "markers must name",
    "Catalog(OWN, (BUSY, usage.POWER), (BUSY,))": "another Exporter",
    'Catalog(OWN, (BUSY, chip.gauge("own_busy", units.WATTS, "h")), (BUSY,))': "two metrics are named own_busy",
    'Catalog(OWN, (m := Metrics(OWN, labels=("node",)).info("x", "h"),), (m,))': "'host', which no metric has",
    "EXTENSION = own(Signals(devices=BUSY.per_device(), utilization=BUSY.per_device() * 100))": "signal utilization",
    'EXTENSION = own(Signals(devices=BUSY.where(chpi="0").per_device()))': "chpi",
    'EXTENSION = rows(SitePanel("t", "d", usage.POWER.per_device(), lambda site: site.nothing))': "AttributeError",
    'EXTENSION = rows(SitePanel("t", "d", usage.POWER.per_device(), lambda site: None))': "must return a panel",
    'import yaml; yaml.safe_load("[")': "ParserError",
}


@pytest.fixture
def build_with(tmp_path, monkeypatch, capsys):
    def run(source, name="mine.py"):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "mine.py").write_text(source, "utf-8")
        catalogs = "dcgm: {}, own: {}" if "= own(" in source else "dcgm: {}"
        (tmp_path / "dashgen.yaml").write_text(f"catalogs: {{{catalogs}}}\nextensions: [{name}]\n")
        return main(["build"]), capsys.readouterr().err

    return run


@pytest.mark.parametrize(("line", "reason"), MISTAKES.items())
def test_a_mistake_is_reported_at_the_users_line(build_with, tmp_path, line, reason):
    status, message = build_with(f"{HEAD}{line}\n")
    assert status == 1
    assert f"mine.py:{HEAD.count(chr(10)) + 1}:" in message
    assert reason in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "extension",
    [
        'rows(Stat(TEXT, "d", usage.POWER.per_device().sum()))',
        "Extension(alerts=(Alert(**alert(usage.POWER.per_device() > 1, summary=TEXT)),))",
    ],
)
def test_an_emoji_in_jsons_spelling_is_quoted_in_the_error(build_with, tmp_path, extension):
    status, message = build_with(f'{HEAD}TEXT = "Launch \\ud83d\\ude80"\nEXTENSION = {extension}\n')
    assert status == 1
    assert "Launch \\ud83d\\ude80" in message
    assert not list(tmp_path.glob("out/**/*"))


@pytest.mark.parametrize(
    ("name", "status", "reason"),
    [
        ("absent.py", 2, "no file"),
        (".mine", 2, "no module"),
        ("absent.module", 2, "no module"),
        ("mine.py", 1, "defines no extension"),
    ],
)
def test_a_missing_extension_is_reported_in_the_settings(build_with, name, status, reason):
    found, message = build_with("", name)
    assert found == status
    assert "dashgen.yaml:2" in message
    assert reason in message


def test_the_examples_chips_join_the_fleets_totals():
    documents = checked_documents(load(ROOT / "examples" / "acme" / "dashgen.yaml"))
    gpu = {"UUID": "u", "gpu": "0", "Hostname": "g"}
    old, new = ({"job": "acme-exporter", "host": host, "chip": "0"} for host in ("old", "new"))
    series = [
        *(
            Series(f"DCGM_FI_DEV_{name}", gpu, v)
            for name, v in {"SM_CLOCK": 1, "GPU_UTIL": 90, "POWER_USAGE": 300}.items()
        ),
        *(Series("acme_temperature_celsius", chip, 50) for chip in (old, new, {**old, "job": "other", "host": "x"})),
        *(Series("acme_power_milliwatts", chip, 50_000) for chip in (old, new)),
        Series("acme_busy_percent", old, 10),
        Series("acme_busy_ratio", new, 0.2),
    ]
    with prometheus(series=series, span=120) as server:
        fleet = dashboard(documents, "fleet")
        assert shown(server, fleet, "Devices") == 3
        assert shown(server, fleet, "Utilization") == pytest.approx((0.9 + 0.1 + 0.2) / 3)
        assert shown(server, fleet, "Power") == pytest.approx(400)
        assert shown(server, dashboard(documents, "acme-node"), "Utilization", node="new") == pytest.approx(0.2)


def test_a_warning_is_printed_and_does_not_stop_the_build(build_with):
    total = 'raw("sum(DCGM_FI_DEV_POWER_USAGE{<scope>})", units.WATTS, exporter=EXPORTER)'
    status, message = build_with(f'{HEAD}EXTENSION = rows(Stat("t", "d", {total}))\n')
    assert status == 0
    assert "[double-count]" in message


def load_files(folder, named, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(source, "utf-8")
    (folder / "dashgen.yaml").write_text(f"extensions: {named}\n")
    return load(folder / "dashgen.yaml")


@pytest.mark.parametrize("helper", ["helper", "pip"], ids=["its own name", "the name of an installed package"])
def test_each_file_gets_the_helper_beside_it(tmp_path, helper):
    source = f"{HEAD}from {helper} import NAME\n"
    source += "EXTENSION = Extension(alerts=(Alert(**alert(usage.POWER.per_device() > 1, NAME)),))"
    files = {f"{team}/mine.py": source for team in "ab"} | {f"{team}/{helper}.py": f"NAME = '{team}'" for team in "ab"}
    assert [alert.name for alert in load_files(tmp_path, ["a/mine.py", "b/mine.py"], files).alerts][-2:] == ["a", "b"]


@pytest.mark.parametrize("named", [["base.py", "more.py"], ["more.py", "base.py"], ["base.py", "./base.py", "base"]])
def test_a_file_that_is_named_and_imported_declares_its_catalog_once(tmp_path, named):
    files = {"base.py": f"{HEAD}EXTENSION = own(None)", "more.py": "from base import EXTENSION"}
    assert [catalog.name for catalog in load_files(tmp_path, named, files).catalogs].count("own") == 1
