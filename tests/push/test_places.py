"""Folders, organisations, sub-paths, sites and data sources."""

import pytest

from dashgen.dsl.errors import DashgenError
from dashgen.net.access import Access
from dashgen.push import grafana
from tests.push.standin import PASSWORD, USER
from tests.push.world import actions, dashboard


def test_a_dry_run_and_a_second_push_send_no_write(each_release):
    world = each_release
    world.push(dry_run=True, force=True, prune=True)
    assert world.server.writes() == []
    world.push()
    world.push(force=True, prune=True)
    assert world.server.writes() == ["POST /folders", "POST /dashboards/db", "POST /dashboards/db"]


@pytest.mark.parametrize("release", ["11", "12", "13"])
def test_nested_folders_are_made_once_and_not_confused_with_namesakes(start, release):
    world = start(release)
    top = world.folder()
    world.call("POST", "/folders", {"title": "GPU"})
    world.configure(folder=f"{world.prefix}/GPU/eu")
    world.push()
    folders = world.server.grafana.folders
    leaf = folders[world.read("a")["meta"]["folderUid"]]
    middle = folders[leaf["parentUid"]]
    assert (leaf["title"], middle["title"], middle["parentUid"]) == ("eu", "GPU", top)
    assert actions(world.push()) == {"a": "unchanged", "b": "unchanged"}
    assert len(folders) == 4


def test_grafana_10_without_nesting_says_so_every_time(start):
    world = start("10")
    world.configure(folder="Infra/GPU")
    report = world.push()
    assert "nestedFolders" in report.error
    assert actions(report) == {"a": "failed", "b": "skipped"}
    with pytest.raises(DashgenError, match="nestedFolders"):
        world.push()
    assert world.server.grafana.boards == {}


def test_too_deep_a_folder_gives_grafanas_reason(world):
    world.configure(folder="a/b/c/d/e")
    assert 'create folder "e": Grafana refused it (HTTP 400: Maximum nested' in world.push().error


def test_general_is_the_root(each_release):
    each_release.configure(folder="General")
    assert each_release.push().ok
    assert actions(each_release.push()) == {"a": "unchanged", "b": "unchanged"}
    assert each_release.server.grafana.folders == {}


def test_a_renamed_folder_is_still_used(world):
    world.push()
    [folder] = world.server.grafana.folders.values()
    folder["title"] = "Ours"
    report = world.push()
    assert actions(report) == {"a": "unchanged", "b": "unchanged"}
    assert 'renamed to "Ours"' in report.plan.notes[0]


def test_a_second_folder_of_the_same_name_does_not_draw_the_dashboards_away(world):
    world.folder()
    world.push()
    world.call("POST", "/folders", {"title": world.prefix, "uid": "0-sorts-first"})
    assert actions(world.push()) == {"a": "unchanged", "b": "unchanged"}


def test_listings_are_read_to_the_last_page(world, monkeypatch):
    monkeypatch.setattr(grafana, "PAGE_SIZE", 2)
    for suffix in "123":
        world.folder(suffix)
    ours = world.folder()
    world.push(world.models("a b c d e"))
    assert world.read("a")["meta"]["folderUid"] == ours
    assert actions(world.push([], prune=True)) == dict.fromkeys("abcde", "delete")


def test_a_sub_path_is_kept_and_its_absence_explained(start):
    world = start(sub_path="/ops/grafana")
    assert world.push().ok
    world.access = Access(world.access.url.removesuffix("/ops/grafana"))
    with pytest.raises(DashgenError, match="with its sub-path"):
        world.push()


def test_a_user_chooses_the_organisation_and_a_token_cannot(world):
    world.configure(org_id=2)
    with pytest.raises(DashgenError, match="belongs to another organisation"):
        world.push()
    world.access = Access(world.access.url, user=USER, password=PASSWORD)
    assert world.push().ok
    assert [len(org.boards) for org in world.server.grafana.orgs.values()] == [0, 2]


def test_a_proxy_that_drops_the_organisation_header_is_noticed(world):
    world.configure(org_id=2)
    world.server.inject("GET /org", status=200, body={"id": 1, "name": "Main"})
    with pytest.raises(DashgenError, match=r"ignored grafana\.org_id 2"):
        world.push()


@pytest.mark.parametrize("hides_version", [False, True])
def test_two_sites_share_a_folder_where_titles_may_repeat(each_release, hides_version):
    world = each_release
    world.server.grafana.hides_version = hides_version
    world.push()
    world.configure(uid_prefix="eu")
    expected = {"a": "conflict" if world.server.grafana.release.unique_titles else "create"}
    if not hides_version:
        assert actions(world.push([dashboard("eu-a", "Board a")], dry_run=True)) == expected
    assert actions(world.push([dashboard("eu-a", "Board a")], prune=True)) == expected
    assert world.read("a")


def current(world):
    return world.read("a")["dashboard"]["templating"]["list"][0]["current"]


@pytest.mark.parametrize("denied", [set(), {"datasources:read on all"}])
def test_the_data_source_is_resolved_by_name(world, denied):
    world.server.grafana.denied = denied
    world.save(world.models("a")[0])  # an import has no chosen data source, and is adopted all the same
    world.configure(datasource="Thanos EU/1")
    assert world.push().ok
    assert current(world) == {"text": "Thanos EU/1", "value": "thanos-eu"}


def test_a_token_that_cannot_read_data_sources_uses_the_name_and_undoes_nothing(world):
    world.configure(datasource="Prometheus")
    denied = world.server.grafana.denied
    denied.add("datasources:read")
    assert "datasources:read" in world.push().plan.notes[0]
    assert current(world) == {"text": "Prometheus", "value": "Prometheus"}
    denied.clear()
    world.push()
    denied.add("datasources:read")
    assert actions(world.push()) == {"a": "unchanged", "b": "unchanged"}
    assert current(world)["value"] == "prom-main"


@pytest.mark.parametrize(("name", "message"), [("prometheus", "did you mean 'Prometheus'"), ("Logs", "type loki")])
def test_a_wrong_data_source_stops_the_push_before_any_write(world, name, message):
    world.configure(datasource=name)
    with pytest.raises(DashgenError, match=message):
        world.push()
    assert world.server.writes() == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"uid": "x" * 41}, "1 to 40"),
        ({"uid": "a/../b"}, "1 to 40"),
        ({"title": " "}, "give it a title"),
        ({"tags": ["é" + "x" * 49]}, "51 bytes"),
        ({"uid": "first"}, "two dashboards"),
    ],
)
def test_limits_are_checked_before_any_request(world, change, message):
    with pytest.raises(DashgenError, match=message):
        world.push([dashboard("first", "First"), dashboard("second", "Second") | change])
    assert world.server.log == []


@pytest.mark.parametrize("kind", ["grafana-amazonprometheus-datasource", "grafana-azureprometheus-datasource"])
def test_a_managed_prometheus_is_a_data_source(world, kind):
    world.server.grafana.datasources.append({"id": 9, "uid": "cloud", "name": "Cloud", "type": kind})
    world.configure(datasource="Cloud")
    assert world.push().ok
    assert world.read("a")["dashboard"]["templating"]["list"][0]["current"]["value"] == "cloud"
