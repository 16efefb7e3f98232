import re

import pytest

from dashgen import raw, units, with_team
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import Site
from dashgen.rules.fleet.faults import STRAGGLER
from tests.catalogs.slurm_series import gpus, job, node, syncer
from tests.rules.slurm_inputs import inputs
from tests.site.gpus import documents, gpu, results, rule, serving
from tests.support.alert_cases import fires, run
from tests.support.grafana_queries import queries
from tests.support.prometheus import Series, prometheus
from tests.support.site import dashboard

IDLE = "GPUAllocatedButIdle"
TEAMS = {"vision": ["(?i)vision", "cv-.*"], "language": [r"llm-\d{1,2}"]}
NAMESPACES = ("VISION", "cv-a", "CV-b", "llm-12", "llm-123")


@pytest.fixture(scope="module")
def server():
    with serving(documents(), *(gpu(name, name) for name in NAMESPACES)) as running:
        yield running


@pytest.mark.parametrize("rest", ["", "platform"])
def test_a_workloads_alert_has_its_team_or_else_the_sites(server, rest):
    built = documents(teams=TEAMS, alert_labels={"team": rest} if rest else {})
    teams = ("vision", "vision", rest, "language", rest)
    assert results(server, built, IDLE, "namespace", "team") == sorted(zip(NAMESPACES, teams, strict=True))
    assert "team" not in rule(built, IDLE)["labels"]
    assert rule(built, "GPULost")["labels"].get("team", "") == rest


def test_the_picker_narrows_a_page_to_the_chosen_teams(server):
    page = dashboard(documents(teams=TEAMS), "dcgm-workloads")
    [picker] = (variable for variable in page["templating"]["list"] if variable["name"] == "team")
    # As Grafana reads a custom variable's list.
    options = dict(
        text.replace("\\,", ",").strip().split(" : ") for text in re.findall(r"(?:\\,|[^,])+", picker["query"])
    )

    def shown(*teams):
        asked = queries(page, {"team": [options[team] for team in teams]} if teams else {}, server=server)
        return {series["metric"].get("namespace") for query in asked for series in query.run(server)} - {None}

    assert shown() == set(NAMESPACES)
    assert shown("language") == {"llm-12"}
    assert shown("language", "vision") == {"llm-12", "VISION", "cv-a"}


def test_only_pages_of_workloads_get_the_picker_and_the_most_teams_build():
    teams = {f"team-{number}": [f"space-{number}"] for number in range(60)}
    built = documents(catalogs=None, teams=teams, exclude=[f'pod="p{number}", node!="n"' for number in range(20)])
    pages = {each.uid: str(each.model) for each in built.dashboards if "${team:pipe}" in str(each.model)}
    assert 'account=~"${team:pipe}"' in pages["dashgen-slurm-jobs"].replace("\\", "")
    assert {"dashgen-dcgm-workloads", "dashgen-hami-workloads"} <= pages.keys()
    assert not pages.keys() & {"dashgen-fleet", "dashgen-dcgm", "dashgen-dcgm-node", "dashgen-slurm-scheduler"}
    assert "space-1" not in rule(built, "SlurmNodeDown")["expr"]  # its namespace is the Slurm cluster's


def test_any_query_can_be_summed_by_team():
    held = {("cv-a", ""): 1, ("cv-b", "llm-1"): 2, ("", "cv-c"): 4, ("else", "else"): 8}
    series = [Series("held", {"namespace": space, "account": account}, n) for (space, account), n in held.items()]
    by_team = with_team(raw("held", units.COUNT, ("namespace", "account")), otherwise="none").sum("team")
    with prometheus(series=series, span=60) as server:
        for teams, expected in ((TEAMS, {"vision": "5", "language": "2", "none": "8"}), ({}, {"none": "15"})):
            found = server.query(by_team.render(Context(Site(teams=teams))).text)
            assert {each["metric"]["team"]: each["value"][1] for each in found} == expected
    with pytest.raises(DeclarationError, match="namespace or account"):
        with_team(raw("held", units.COUNT, ("node",)))


def test_a_slurm_jobs_alert_has_the_team_of_its_account():
    lagging = inputs(syncer(*node("a", 4, gpus=4), *job(7, "ann", a=4)), gpus("a", [90, 30, 90, 90]))
    labels = {"id": "7", "account": "lab", "team": "vision"}
    run(fires(STRAGGLER, "by account", lagging, labels, site=Site(teams={"vision": ("lab",)})))
