"""Changes that land between the plan and the write."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dashgen.push.steps import Listener
from tests.push.world import actions, dashboard


class AfterPlan(Listener):
    def __init__(self, act):
        self.act = act

    def planned(self, plan):
        self.act()


def race(world, *builds):
    """Both plan before either writes."""
    together = AfterPlan(threading.Barrier(len(builds), timeout=30).wait)
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda models: world.push(models, listener=together, prune=True), builds))


def test_twin_pushes_both_succeed_and_write_once(each_release):
    world = each_release
    assert [report.ok for report in race(world, world.models(), world.models())] == [True, True]
    assert len(world.server.grafana.folders) == 1
    assert [board.model["version"] for board in world.server.grafana.boards.values()] == [1, 1]


def test_of_two_different_pushes_one_wins_each_dashboard_and_the_other_says_so(each_release):
    world = each_release
    world.push(world.models("a b gone"))
    left, right = map(actions, race(world, world.models(expr="left"), world.models(expr="right")))
    for name in "ab":
        outcomes = {"left": left[name], "right": right[name]}
        assert outcomes.pop(world.expr(name)) == "update"
        assert list(outcomes.values()) == ["conflict"]
    assert (left["gone"], right["gone"]) == ("delete", "delete")
    assert world.push(world.models(expr="right")).ok
    assert (world.expr("a"), world.expr("b")) == ("right", "right")


@pytest.mark.parametrize("force", [False, True])
def test_an_edit_made_after_the_plan_survives(each_release, force):
    world = each_release
    world.push()
    editor = AfterPlan(lambda: (world.edit("a"), world.edit("b")))
    report = world.push(world.models("a", "new"), prune=True, force=force, listener=editor)
    assert actions(report) == {"a": "conflict", "b": "conflict"}
    assert (world.expr("a"), world.expr("b")) == ("by_hand", "by_hand")
    code = 409 if world.server.grafana.release.conflict_is_409 else 412
    assert code in [exchange.status for exchange in world.server.log]


def test_a_folder_and_a_title_taken_after_the_plan(start):
    world = start("11")
    stranger = AfterPlan(lambda: world.save(dashboard(world.uid("theirs"), "Board a", "theirs")))
    assert actions(world.push(listener=stranger, force=True)) == {"a": "conflict", "b": "create"}
    assert world.expr("theirs") == "theirs"
    assert world.read("b")["meta"]["folderUid"] == world.folder()


def test_an_edit_made_while_a_delete_waits_to_be_repeated_survives(world):
    world.push()
    world.server.inject("DELETE", status=429, body={}, after=lambda: world.edit("b"))
    assert actions(world.push(world.models("a"), prune=True))["b"] == "conflict"
    assert world.expr("b") == "by_hand"


def test_a_holder_of_our_title_that_is_edited_after_the_plan_keeps_it(start):
    world = start("10")
    world.save(dashboard(world.uid("theirs"), "Board a"))
    editor = AfterPlan(lambda: world.edit("theirs"))
    assert actions(world.push(force=True, listener=editor))["a"] == "conflict"
    assert (world.read("theirs")["dashboard"]["title"], world.expr("theirs")) == ("Board a", "by_hand")
