"""Behaviour that needs no injected fault. Also runs on the Grafana that DASHGEN_TEST_GRAFANA_URL names."""

import json

import pytest

from tests.push.world import actions, dashboard


def test_first_push_creates_and_second_changes_nothing(any_grafana):
    world = any_grafana
    models = world.models()
    models[0]["description"] = "\ufeffpasted from Notepad"
    assert actions(world.push(models)) == {"a": "create", "b": "create"}
    first = world.read("a")
    assert (first["meta"]["folderTitle"], first["dashboard"]["version"]) == (world.prefix, 1)
    assert first["dashboard"]["panels"] == models[0]["panels"]
    assert "dashgen" not in models[0]

    report = world.push(models)
    assert report.ok
    assert actions(report) == {"a": "unchanged", "b": "unchanged"}
    assert world.read("a") == first


def test_unedited_dashboards_update_but_not_in_a_dry_run(any_grafana):
    world = any_grafana
    world.push()
    changed = world.models("a c", "new")
    planned = world.push(changed, dry_run=True, prune=True)
    assert actions(planned) == {"a": "update", "c": "create", "b": "delete"}
    assert (world.expr("a"), world.expr("b"), world.read("c")) == ("up", "up", None)

    assert actions(world.push(changed, prune=True)) == actions(planned)
    assert (world.expr("a"), world.read("b"), world.expr("c")) == ("new", None, "new")


@pytest.mark.parametrize(("keep_marker", "reason"), [(True, "edited in Grafana"), (False, "no dashgen marker")])
def test_an_edit_is_a_conflict_until_forced_and_then_survives_in_a_file(any_grafana, keep_marker, reason):
    world = any_grafana
    world.push()
    world.edit("a", keep_marker)
    edited = world.read("a")["dashboard"]

    report = world.push(world.models(expr="new"))
    assert not report.ok
    assert actions(report) == {"a": "conflict", "b": "update"}
    assert reason in report.steps[0].reason
    assert (world.expr("a"), world.expr("b")) == ("by_hand", "new")
    world.push(world.models(expr="new"), force=True, dry_run=True)
    assert not world.backups.exists()

    forced = world.push(world.models(expr="new"), force=True)
    assert forced.ok
    assert world.expr("a") == "new"
    [backup] = world.backups.iterdir()
    assert forced.steps[0].backups == (backup,)
    assert json.loads(backup.read_text()) == edited | {"id": None}


def test_force_replaces_nothing_if_the_copy_cannot_be_written(any_grafana):
    world = any_grafana
    world.push()
    world.edit("a")
    world.backups.write_text("a file is in the way")
    report = world.push(force=True)
    assert actions(report) == {"a": "failed", "b": "unchanged"}
    assert "cannot save a copy" in report.steps[0].reason
    assert world.expr("a") == "by_hand"


def test_an_import_of_the_same_build_is_adopted_and_any_other_is_a_conflict(any_grafana):
    world = any_grafana
    world.save(world.models("a")[0])
    world.save(world.models("b", "older")[0])
    assert actions(world.push()) == {"a": "update", "b": "conflict"}
    assert actions(world.push()) == {"a": "unchanged", "b": "conflict"}
    assert world.expr("b") == "older"


def test_a_stranger_with_our_title_stays_on_the_server(any_grafana):
    world = any_grafana
    world.save(dashboard(world.uid("theirs"), "Board a", "theirs"))
    report = world.push()
    assert actions(report) == {"a": "conflict", "b": "create"}
    assert world.uid("theirs") in report.steps[0].reason
    assert (world.read("a"), world.expr("theirs")) == (None, "theirs")

    assert world.push(force=True).ok
    assert world.expr("a") == "up"
    copies = [json.loads(file.read_text())["uid"] for file in world.backups.glob("*.json")]
    title = f"Board a ({world.uid('theirs')})" if copies else "Board a"
    assert (world.read("theirs")["dashboard"]["title"], world.expr("theirs")) == (title, "theirs")
    assert copies in ([], [world.uid("theirs")])
    if world.server:
        assert bool(copies) == world.server.grafana.release.unique_titles


def test_prune_deletes_only_what_this_site_made_and_nobody_touched(any_grafana):
    world = any_grafana
    world.push(world.models("a gone edited stripped"))
    world.edit("edited")
    world.edit("stripped", keep_marker=False)
    world.save_as("gone", "copy")
    world.configure(uid_prefix=world.uid("eu"))  # another site, whose uids begin like ours
    world.push(world.models("eu-a"))
    world.configure(uid_prefix=world.prefix)

    unpruned = world.push(world.models("a"))
    assert actions(unpruned) == {"a": "unchanged"}
    assert unpruned.plan.notes == (f"{world.uid('gone')} is no longer built: --prune deletes it",)

    report = world.push(world.models("a"), prune=True, force=True)
    assert actions(report) == {"a": "unchanged", "gone": "delete", "edited": "conflict"}
    names = ["a", "gone", "edited", "stripped", "copy", "eu-a"]
    assert [name for name in names if not world.read(name)] == ["gone"]


def test_another_site_keeps_a_uid_that_both_would_use(any_grafana):
    world = any_grafana
    world.configure(uid_prefix=world.uid("eu"))
    world.push(world.models("eu-a"))
    world.configure(uid_prefix=world.prefix)
    [step] = world.push(world.models("eu-a")).steps
    assert step.action == "conflict"
    assert "another grafana.uid_prefix" in step.reason


def test_a_renamed_uid_takes_over_its_title_with_prune(any_grafana):
    world = any_grafana
    world.push(world.models("a"))
    renamed = [dashboard(world.uid("z"), "Board a")]
    assert "--prune makes room" in world.push(renamed).steps[0].reason
    assert actions(world.push(renamed, prune=True)) == {"a": "delete", "z": "create"}


def test_an_existing_folder_is_used_and_a_new_setting_moves_dashboards_out_of_it(any_grafana):
    world = any_grafana
    made_by_hand = world.folder()
    world.push()
    assert world.read("a")["meta"]["folderUid"] == made_by_hand

    world.configure(folder=f"{world.prefix} 加速器 & ?#")
    assert actions(world.push(prune=True)) == {"a": "update", "b": "update"}
    assert world.read("a")["meta"]["folderTitle"] == f"{world.prefix} 加速器 & ?#"
    assert world.call("GET", f"/folders/{made_by_hand}")
