"""Servers and networks that misbehave."""

import socket
import time
from email.utils import formatdate

import pytest

from dashgen.dsl.errors import DashgenError
from dashgen.net.access import Access
from dashgen.push import transport
from tests.push.world import actions, dashboard

SAVE = "POST /dashboards/db"
ALWAYS = 1000


@pytest.mark.parametrize("status", [429, 500, 502, 503, 504])
@pytest.mark.parametrize("request_", ["GET /org", "POST /folders", SAVE])
def test_passing_faults_are_retried_with_growing_pauses(world, status, request_):
    world.server.inject(request_, times=3, status=status, body="<html>busy</html>")
    assert actions(world.push()) == {"a": "create", "b": "create"}
    assert world.pauses == [1, 2, 4]


@pytest.mark.parametrize("body", [{"code": "Loading", "message": "Your instance is loading"}, "<html>Loading</html>"])
def test_a_cloud_instance_gets_two_minutes_to_wake(world, body):
    world.server.inject("GET", times=11, status=503, body=body)
    assert world.push().ok
    assert sum(world.pauses) == 1 + 2 + 4 + 8 + 7 * 15


@pytest.mark.parametrize(
    ("status", "message", "seconds"),
    [(503, "waking", 180), (429, "limiting the rate", 180), (502, "proxy", 7), (500, "its log", 7)],
)
def test_waiting_is_bounded(world, status, message, seconds):
    world.server.inject("GET", times=ALWAYS, status=status, body="")
    with pytest.raises(DashgenError, match=message):
        world.push()
    assert sum(world.pauses) == seconds


@pytest.mark.parametrize(("header", "pauses"), [("20", [20]), ("soon", [1]), ("-5", [1]), (formatdate(0), [1])])
def test_retry_after_is_obeyed(world, header, pauses):
    world.server.inject(SAVE, status=429, body="", headers={"Retry-After": header})
    assert world.push().ok
    assert world.pauses == pauses


def test_a_retry_after_beyond_the_bound_ends_the_push_at_once(world):
    world.server.inject(SAVE, status=429, body="", headers={"Retry-After": formatdate(time.time() + 86400)})
    assert "limiting the rate" in world.push().error
    assert world.pauses == []


@pytest.mark.parametrize("reply", ["lost", "cut"])
def test_a_write_whose_reply_is_lost_happens_once(each_release, reply):
    world = each_release
    world.server.inject("POST /folders", reply=reply)
    world.server.inject(SAVE, reply=reply)
    assert actions(world.push()) == {"a": "create", "b": "create"}
    world.server.inject(SAVE, reply=reply)
    world.server.inject("DELETE", reply=reply)
    assert actions(world.push(world.models("a", "new"), prune=True)) == {"a": "update", "b": "delete"}
    assert world.pauses == [1] * 4
    assert world.read("a")["dashboard"]["version"] == 2
    assert len(world.server.grafana.folders) == 1


def test_a_silent_server_times_out(world):
    world.server.inject("GET", times=ALWAYS, before=world.server.closing.wait)
    with pytest.raises(DashgenError, match=r"after 4 tries: no answer within 0\.05 s"):
        world.push(timeout=0.05)


def test_a_closed_port_is_named(world):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        world.access = Access(f"http://127.0.0.1:{held.getsockname()[1]}")
        with pytest.raises(DashgenError, match=r"cannot reach http://127.*Connection refused"):
            world.push()


@pytest.mark.parametrize("status", [200, 401, 403])
def test_a_login_page_is_not_taken_for_grafana(world, status):
    world.server.inject("GET", status=status, body="<!doctype html><title>Sign in</title>")
    with pytest.raises(DashgenError, match="login page"):
        world.push()


@pytest.mark.parametrize(("fault", "message"), [("expired", "has expired"), ("revoked", "was revoked")])
def test_a_dead_token_is_named_and_not_retried(world, fault, message):
    world.server.grafana.token_fault = fault
    with pytest.raises(DashgenError, match=message):
        world.push()
    assert len(world.server.log) == 1


def test_a_token_that_expires_midway_leaves_a_true_report(world):
    world.server.inject(SAVE, skip=1, before=lambda: setattr(world.server.grafana, "token_fault", "expired"))
    report = world.push(world.models("a b c"))
    assert actions(report) == {"a": "create", "b": "failed", "c": "skipped"}
    assert "has expired" in report.error


@pytest.mark.parametrize("permission", ["folders:create", "dashboards:create", "dashboards:write", "dashboards:delete"])
def test_a_missing_permission_is_named(world, permission):
    world.push()
    world.configure(folder="Elsewhere")
    world.server.grafana.denied = {permission}
    report = world.push(world.models("a c"), prune=True)
    assert not report.ok
    assert f"permission denied (HTTP 403: Permissions needed: {permission})" in " ".join(
        [report.error, *(step.reason for step in report.steps)]
    )


def test_a_narrow_token_that_gets_403_for_what_is_absent_can_push(world):
    world.server.grafana.hides_absence = True
    world.server.grafana.denied = {"orgs:read"}
    assert actions(world.push()) == {"a": "create", "b": "create"}


def test_a_provisioned_dashboard_is_a_conflict_even_when_forced(each_release):
    world = each_release
    world.save(world.models("a")[0])
    world.server.grafana.boards[world.uid("a")].provisioned = True
    report = world.push(force=True)
    assert actions(report) == {"a": "conflict", "b": "create"}
    assert "provisioned" in report.steps[0].reason


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (400, {"message": "Cannot save provisioned dashboard"}, "update it at that source"),
        (400, {"message": "Dashboard refresh interval is too low"}, "refresh interval is too low"),
        (403, {"status": "quota-reached", "message": "Quota reached"}, "quota is used up"),
        (412, {"status": "plugin-dashboard", "message": "The dashboard belongs to plugin x."}, "belongs to a plugin"),
        (413, "<html>Request Entity Too Large</html>", "too large"),
        (202, {"status": "pending", "message": "gitops listener"}, "does not confirm"),
        (200, {"status": "success", "uid": "another"}, "does not confirm"),
        (500, {"message": "Failed to save dashboard"}, "failed on every try"),
    ],
)
def test_one_refused_save_does_not_stop_the_rest(world, status, body, message):
    world.server.inject(SAVE, times=4 if status == 500 else 1, status=status, body=body)
    report = world.push()
    assert actions(report) == {"a": "failed", "b": "create"}
    assert message in report.steps[0].reason


def test_a_false_404_cannot_overwrite_an_edit(each_release):
    world = each_release
    world.push()
    world.edit("a")
    world.server.inject("GET /dashboards/uid/", status=404, body={"message": "Dashboard not found"})
    assert actions(world.push(force=True))["a"] == "conflict"
    assert world.expr("a") == "by_hand"


def test_a_dashboard_that_cannot_be_read_is_not_forced(world):
    world.push()
    world.server.inject("GET /dashboards/uid/", status=406, body={"message": "api version not supported"})
    report = world.push(world.models(expr="new"), force=True)
    assert actions(report) == {"a": "failed", "b": "update"}
    assert "newer schema" in report.steps[0].reason


def test_a_lagging_search_misleads_neither_prune_nor_the_title_check(world):
    world.push()
    world.server.grafana.search_index = world.server.grafana.hits()
    world.call("DELETE", f"/dashboards/uid/{world.uid('b')}")
    [heir] = world.models("c")
    report = world.push([*world.models("a"), heir | {"title": "Board b"}], prune=True)
    assert actions(report) == {"a": "unchanged", "c": "create"}


def test_a_server_that_drops_nulls_and_empty_lists_causes_no_conflict(world):
    def tidy(model):
        config = model["panels"][0]["fieldConfig"]
        del config["overrides"], config["defaults"]["thresholds"]["steps"][0]["value"]
        return model

    world.server.grafana.on_store = tidy
    assert world.push().ok
    assert actions(world.push()) == {"a": "unchanged", "b": "unchanged"}


def test_a_server_that_rewrites_dashboards_is_reported_at_once(world):
    world.server.grafana.on_store = lambda model: model | {"schemaVersion": 42}
    assert "altered" in world.push().steps[0].reason


@pytest.mark.parametrize(
    ("body", "message"),
    [("[" * 101 + "]" * 101, "deeper"), ("[" * 50_000, "deeper"), (" " * (2**20 + 1), "1 MiB")],
    ids=["deep", "past the parser", "large"],
)
def test_absurd_replies_are_refused(world, monkeypatch, body, message):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 2**20)
    world.server.inject("GET", status=200, body=body)
    with pytest.raises(DashgenError, match=message):
        world.push()


def test_a_forced_save_that_fails_leaves_the_holder_of_its_title_and_says_where(start):
    world = start("10")
    world.save(dashboard(world.uid("theirs"), "Board a", "theirs"))
    world.server.inject("POST /dashboards/db", skip=2, status=403, body={"message": "Quota reached"})
    [step] = world.push(world.models("a"), force=True).steps
    assert (step.action, world.expr("theirs")) == ("failed", "theirs")
    assert f'was renamed to "Board a ({world.uid("theirs")})"' in step.reason


def test_force_deletes_our_own_unedited_holder_of_a_title(start):
    world = start("10")
    world.push(world.models("a"))
    [step] = world.push([dashboard(world.uid("z"), "Board a")], force=True).steps
    assert (step.action, world.read("a")) == ("create", None)
    assert "was deleted" in step.reason


def test_prune_waits_until_the_replacements_are_saved(world):
    world.push(world.models("old"))
    world.server.inject("POST /dashboards/db", status=413, body={"message": "Dashboard is too large"})
    assert actions(world.push(world.models("new"), prune=True)) == {"new": "failed", "old": "skipped"}
    assert world.read("old")
    assert actions(world.push(world.models("new"), prune=True)) == {"new": "create", "old": "delete"}


def test_a_dashboard_that_grafana_fails_to_look_up_is_not_called_saved(world):
    world.push()
    world.edit("a")
    world.server.inject(f"GET /dashboards/uid/{world.uid('a')}", times=2, status=404, body={"message": "not found"})
    assert "was not saved" in world.push(force=True).steps[-1].reason
    assert world.expr("a") == "by_hand"
