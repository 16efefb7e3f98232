"""slurmctld as the Slurm catalog's second source, on captures of a real 26.05 with made-up GPUs.

It had gpu1 to gpu4 with 8 GPUs each, gpu5 with 4 and cpu1 with none. In `busy`, jobs hold gpu1, gpu3, gpu4 and three
GPUs of gpu2. In `faults`, gpu4 is down, gpu5 drained and gpu2 draining. `no-accounting` ran without slurmdbd.
"""

import csv
from pathlib import Path

import pytest

from dashgen import units
from dashgen.dsl.metric import Kind
from dashgen.dsl.site import Matcher
from dashgen.metrics.slurm import CATALOG, scraping
from tests.catalogs.slurm_series import slurmctld
from tests.doctor.asking import doctor, files, init, server
from tests.support.prometheus import capture, parse_exposition, prometheus
from tests.support.shared import shared_path
from tests.support.site import build, dashboard, only, shown

STATES = ("busy", "faults", "no-accounting")
CAPTURES = {state: Path(__file__).parent / f"captures/slurmctld-26.05-{state}.prom" for state in STATES}
EXPOSED = {exposed.name: (metric, exposed) for metric in CATALOG.metrics for exposed in metric.exposed}
UNITS = {"MiB": units.MEBIBYTES, "microseconds": units.MICROSECONDS, "seconds": units.SECONDS}


def test_the_catalog_is_the_reference():
    with shared_path("reference/slurmctld.tsv").open(encoding="utf-8") as file:
        rows = {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}
    own = {name: pair for name, pair in EXPOSED.items() if pair[0].target is not scraping.SYNCER}
    assert len(rows.keys() - own.keys()) == 9  # the syncer's names
    assert {
        name: (metric.kind, exposed.unit, exposed.labels, metric.group, metric.target.path, exposed.since or "25.11")
        for name, (metric, exposed) in own.items()
    } == {
        name: (
            Kind.COUNTER if row["behaviour"].startswith("counter") else Kind.GAUGE,
            UNITS.get(row["unit"], units.COUNT),
            () if row["labels"] == "-" else (row["labels"],),
            f"slurmctld {row['set']}",
            f"/metrics/{row['endpoint']}",
            row["since"],
        )
        for name, row in rows.items()
        if name in own
    }


def served(state):
    return parse_exposition(CAPTURES[state].read_text(encoding="utf-8"))


def test_every_served_name_is_known():
    assert {name for name, _, _ in served("busy")} <= EXPOSED.keys()


@pytest.fixture(scope="module")
def documents():
    return build(only("slurm"))


@pytest.fixture(scope="module")
def scraped():
    """A Slurm cluster for each capture, and `busy` from a standby too. `split` has a job for each endpoint."""
    captures = [capture(path, namespace=state) for state, path in CAPTURES.items()]
    captures.append(capture(CAPTURES["busy"], namespace="busy", instance="standby:6817"))
    readings = [(name.removeprefix("slurm_"), labels, value) for name, labels, value in served("no-accounting")]
    split = slurmctld(*(each for each in readings if not each[0].startswith(("user_", "account_"))), namespace="split")
    with prometheus(captures=captures, series=split, span=600) as running:
        yield running


@pytest.mark.parametrize(
    ("state", "page", "title", "options", "expected"),
    [
        ("busy", "slurm", "GPUs", {}, 36),
        ("busy", "slurm", "GPUs allocated", {}, 27),
        ("busy", "slurm", "GPUs free", {}, 5 + 4),
        ("busy", "slurm", "Jobs running", {}, 5),
        ("busy", "slurm", "Jobs pending", {}, 7),
        ("busy", "slurm", "Nodes", {}, 6),
        ("busy", "slurm", "Partitions", {"by": ("partition",), "column": 1}, {"all": 36, "h100": 32, "urgent": 16}),
        ("busy", "slurm", "Nodes with unallocated GPUs", {"by": ("node",)}, {"gpu2": 5, "gpu5": 4}),
        ("busy", "slurm-jobs", "By user", {"by": ("user",), "column": 1}, {"root": 27}),
        ("busy", "slurm-jobs", "By user", {"by": ("user",), "column": 3}, {"root": 7}),
        ("busy", "slurm-scheduler", "Main pass", {}, 304e-6),
        ("busy", "slurm-node", "Memory allocated", {"node": "gpu1"}, 256_000 / 512_000),
        ("busy", "slurm-node", "Condition", {"node": "gpu5"}, 0),
        ("faults", "slurm", "Nodes down", {}, 1),
        ("faults", "slurm", "Nodes drained", {}, 2),
        ("faults", "slurm", "GPUs free", {}, None),
        ("faults", "slurm", "GPU allocation", {"column": 3}, None),
        ("faults", "slurm", "Nodes with unallocated GPUs", {"by": ("node",)}, {}),
        ("faults", "slurm-node", "Condition", {"node": "gpu4"}, 1),
        ("faults", "slurm-scheduler", "Accounting queue", {}, 7),
        ("no-accounting", "slurm", "GPUs", {}, None),
        ("no-accounting", "slurm", "GPUs free", {}, None),
        ("no-accounting", "slurm", "GPUs allocated", {}, 11),
        ("split", "slurm", "Jobs running", {}, 2),
    ],
)
def test_panel(scraped, documents, state, page, title, options, expected):
    assert shown(scraped, dashboard(documents, page), title, namespace=state, **options) == pytest.approx(expected)


@pytest.mark.parametrize("state", STATES)
def test_init_and_doctor_on_a_capture(state, tmp_path):
    site = init(files(CAPTURES[state]), tmp_path)
    assert list(site.catalogs) == ["slurm"]
    diagnosis = doctor(files(CAPTURES[state]), site)
    problems = [finding["cause"] for finding in diagnosis.data["findings"] if finding["level"] != "note"]
    assert problems == ["not-configured"] * (state == "no-accounting")
    assert {name for name, status in diagnosis.alerts.items() if status != "live"} == {"SlurmSyncerDown"}
    assert diagnosis.panels["dashgen-slurm-jobs", "Largest running jobs"] == "other-source"


def test_doctor_on_a_job_for_each_endpoint(scraped):
    site = only("slurm", selector=(Matcher("namespace", "=", "split"),))
    diagnosis = doctor(server(scraped.url, scraped.end), site)
    problems = {finding["cause"] for finding in diagnosis.data["findings"] if finding["level"] != "note"}
    assert {cause for cause in problems if not cause.startswith(("rules-", "helper"))} == {"not-configured"}
    assert "AccountingStorageTRES" in diagnosis.text("not-configured")
    assert diagnosis.panels["dashgen-slurm", "Jobs running"] == "live"
    assert diagnosis.panels["dashgen-slurm-jobs", "By user"] == "other-source"


@pytest.mark.parametrize(("dropped", "cause"), [("_gpus", "unconfirmed"), ("slurm_partition", "exporter-not-found")])
def test_doctor_on_an_older_slurm_or_without_an_endpoint(dropped, cause, tmp_path):
    lines = CAPTURES["busy"].read_text(encoding="utf-8").splitlines(keepends=True)
    newer = "slurm_partition_nodes_cpus_alloc"
    (tmp_path / "slurm.prom").write_text("".join(line for line in lines if dropped not in line and newer not in line))
    diagnosis = doctor(files(tmp_path / "slurm.prom"), only("slurm"))
    assert [finding["cause"] for finding in diagnosis.data["findings"] if finding["level"] != "note"] == [cause]
    assert {"_gpus": "needs >=26.5", "slurm_partition": "slurmctld-partitions"}[dropped] in diagnosis.text(cause)
