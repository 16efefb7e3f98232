"""A push from a folder without dashgen.yaml must not undo a site's settings."""

import json

import pytest

from dashgen.cli import main
from dashgen.push.errors import PushError
from tests.push.standin import TOKEN
from tests.push.world import actions, dashboard
from tests.support.shared import ROOT


def test_the_command_refuses_and_writes_nothing(world, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRAFANA_URL", world.server.url)
    monkeypatch.setenv("GRAFANA_TOKEN", TOKEN)
    (tmp_path / "site.yaml").write_text("{catalogs: {neuron: {}}, cluster_label: dc}")
    assert main(["push", "-c", "site.yaml"]) == 0
    before = repr(world.server.grafana.boards)
    assert main(["push"]) == 1
    assert "there is no dashgen.yaml here" in capsys.readouterr().err
    assert repr(world.server.grafana.boards) == before


def test_the_defaults_replace_only_the_defaults(world):
    world.push(defaults=True)
    assert actions(world.push(world.models(expr="new"), defaults=True)) == {"a": "update", "b": "update"}
    assert actions(world.push(world.models(expr="new"))) == {"a": "update", "b": "update"}  # only the marker
    for models, options in ((world.models(), {}), (world.models("a", "new"), {"prune": True})):
        with pytest.raises(PushError, match="pushed from a settings file"):
            world.push(models, defaults=True, **options)
    assert world.push(defaults=True, force=True).ok
    assert world.expr("a") == "up"


@pytest.mark.parametrize(("file", "allowed"), [("default-pushed.json", True), ("pushed.json", False)])
def test_a_marker_of_the_first_release_is_known_by_its_hash(world, file, allowed):
    pushed = json.loads((ROOT / "tests/release/0.1.0" / file).read_text("utf-8"))
    world.prefix = "dashgen"
    world.configure(folder="dashgen", uid_prefix="dashgen")
    world.save(pushed | {"id": None})
    models = [dashboard(pushed["uid"], "New")]
    if allowed:
        assert [step.action for step in world.push(models, defaults=True).steps] == ["update"]
    else:
        with pytest.raises(PushError, match="pushed from a settings file"):
            world.push(models, defaults=True)
