"""Every query of the default build, on a real Prometheus that holds the simulator's showcase."""

import subprocess

import pytest
import yaml

from tests.support.grafana_queries import queries
from tests.support.site import default_build, rule_groups

DOCUMENTS = default_build()
PORTS = "InfiniBand, RoCE and EFA ports"
EMPTY_PANELS = {
    "dashgen-hami-node": {PORTS},  # the showcase's HAMi nodes have no fabric
    "dashgen-slurm": {"GPUs free"},  # a node is closed, and slurmctld does not say which
}


def choices(server, model):
    """Each choice of a page that shows one node or job at a time; otherwise just the opening values."""
    name = next((v["name"] for v in model["templating"]["list"] if v["type"] == "query" and not v["includeAll"]), None)
    if name is None:
        return [{}]
    picker = next(query for query in queries(model) if (query.kind, query.title) == ("variable", name))
    return [{name: value} for series in picker.run(server) for value in series["metric"].values()]


@pytest.mark.parametrize("page", DOCUMENTS.dashboards, ids=lambda page: page.uid)
def test_every_dashboard_query_returns_data(showcase_server, page):
    empty = set(range(len(queries(page.model))))
    for variables in choices(showcase_server, page.model):
        asked = queries(page.model, variables, scrape_interval=120)
        empty = {index for index in empty if not asked[index].run(showcase_server)}
    assert {asked[index].title for index in empty} == EMPTY_PANELS.get(page.uid, set())


@pytest.mark.parametrize("page", DOCUMENTS.dashboards, ids=lambda page: page.uid)
def test_no_result_names_an_exporters_pod(showcase_server, page):
    exporters = {series["metric"]["pod"] for series in showcase_server.query('up{pod!=""}')}
    for query in queries(page.model, server=showcase_server):
        named = {series["metric"].get("pod") for series in showcase_server.query(query.expr)}
        assert not named & exporters, query.title


def test_promtool_accepts_the_rules(tmp_path):
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": rule_groups(DOCUMENTS)}))
    done = subprocess.run(
        ["promtool", "check", "rules", "--lint-fatal", "rules.yaml"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
