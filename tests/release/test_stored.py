"""What users wrote for 0.1.0, and what it stored for them, still opens. Its folder is never edited."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from dashgen.cli import main
from tests.push.server import Server
from tests.push.standin import RELEASES, TOKEN
from tests.push.world import World, actions
from tests.support.prometheus import Series, prometheus, rule_groups
from tests.support.site import shown


@pytest.fixture
def release(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "0.1.0", tmp_path / "release"))


def build(folder):
    assert main(["build", "-c", str(folder / "dashgen.yaml"), "-o", str(folder / "out")]) == 0
    return folder / "out"


def test_the_example_builds_and_gives_the_right_answers(release):
    out = build(release / "acme")
    board = json.loads((out / "dashboards" / "dashgen-acme.json").read_text("utf-8"))
    target = {"job": "acme-exporter", "instance": "n1:9000", "host": "n1", "sku": "A1"}
    series = [
        Series("acme_temperature_celsius", target | {"chip": "0"}, 79),
        Series("acme_temperature_celsius", target | {"chip": "1"}, 81),  # the settings lower the threshold to 80
        Series("acme_busy_percent", target | {"chip": "0"}, 20),
        Series("acme_busy_ratio", target | {"chip": "1"}, 0.6),
    ]
    with prometheus(series=series, rules=rule_groups(out / "rules" / "acme.yaml")) as server:
        assert shown(server, board, "Devices") == 2
        assert shown(server, board, "Utilization") == pytest.approx(0.4)
        firing = [each["metric"] for each in server.query('ALERTS{alertstate="firing"}')]
    assert [(each["alertname"], each["node"], each["device"]) for each in firing] == [("AcmeTooHot", "n1", "1")]
    assert "GPUNodePowerHigh" in (out / "rules" / "dcgm.yaml").read_text("utf-8")
    assert "node_load1" in (out / "dashboards" / "dashgen-dcgm.json").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "built_in"), [("amd", "gpu_total_vram"), ("kubernetes", "kube_"), ("fabric", "node_infiniband")]
)
def test_an_exporter_keeps_a_name_that_a_built_in_catalog_now_has(release, name, built_in):
    source = release / "acme" / "acme.py"
    source.write_text(source.read_text("utf-8").replace('"acme"', f'"{name}"'), "utf-8")
    (release / "acme" / "dashgen.yaml").write_text("extensions: [acme.py]")
    out = build(release / "acme")
    assert "AcmeTooHot" in (out / "rules" / f"{name}.yaml").read_text("utf-8")
    assert "acme_busy_percent" in (out / "dashboards" / "dashgen-fleet.json").read_text("utf-8")
    files = (*out.glob("rules/*"), *out.glob("dashboards/*"))
    assert [path.name for path in files if built_in in path.read_text("utf-8")] == []


# What each setting leaves in an output.
TRACES = {
    "rules": ["gpu-exporter", "machine", "region", "rack", "83.25", "88.75", "Tesla T4", "11m", "team: hardware",
              "wiki.example.com/runbooks", "grafana.example.com", "record:", "observability", "release: stack-east"],
    "dashboards": ['"east-dcgm"', "Thanos East", "2.125", "EUR"],
    "configmaps": ["board: wanted", "board_folder:", "Platform/Accelerators"],
    "grafana-operator": ["instance: main-grafana"],
    "provisioning": ["/srv/boards", "orgId: 7"],
    "pod-monitorings": ["gpu-system", "app: gpu-pods", "9411", "20s"],
    "service-monitors": ["app: gpu-service"],
    "scrape-configs": ["head-1.example.com"],
    "dcgm-exporter": ["registry.example.com/dcgm-exporter:4.5.2-4.8.1-distroless", "/opt/driver", "pool: accelerated"],
}  # fmt: skip


def test_every_setting_still_takes_effect(release):
    out = build(release / "site")
    outputs = yaml.safe_load((release / "site" / "dashgen.yaml").read_text("utf-8"))["outputs"]
    texts = {
        name: "".join(path.read_text("utf-8") for path in (out / name).rglob("*") if path.is_file()) for name in outputs
    }
    assert [name for name, text in texts.items() if not text] == []
    assert [(name, trace) for name, traces in TRACES.items() for trace in traces if trace not in texts[name]] == []
    assert "alert: GPULost" not in texts["rules"]


def test_the_manifest_still_says_which_files_are_ours(release, capsys):
    site = release / "built"
    runbooks = site / "out" / "runbooks"
    (runbooks / "notes.md").write_text("ours, not dashgen's", "utf-8")
    with (site / "dashgen.yaml").open("a", encoding="utf-8") as settings:
        settings.write("alerts: {AcmeTooHot: {threshold: 71}, AcmeExporterDown: {enabled: false}}\n")
    build(site)
    assert sorted(path.name for path in runbooks.iterdir()) == ["AcmeTooHot.md", "notes.md"]
    assert "71" in (runbooks / "AcmeTooHot.md").read_text("utf-8")
    assert capsys.readouterr().err == ""  # no line was damaged, and no file looked edited


@pytest.mark.parametrize(("edit", "action"), [({}, "update"), ({"refresh": "7s"}, "conflict")])
def test_the_marker_still_tells_an_edited_dashboard_from_an_unedited_one(release, edit, action):
    pushed = json.loads((release / "pushed.json").read_text("utf-8"))
    with closing(Server(RELEASES["13"])) as server:
        world = World(server.url, TOKEN, release / "backups", server)
        world.prefix = "dashgen"
        world.configure(folder="dashgen", uid_prefix="dashgen")
        world.save(pushed | {"id": None} | edit)
        assert actions(world.push(world.models("acme"))) == {"acme": action}
