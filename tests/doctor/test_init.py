import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from dashgen.build.load import assemble, load
from dashgen.demo.sim import gpu
from dashgen.demo.sim.ascend_nodes import add_ascend
from dashgen.demo.sim.dcgm_nodes import add_dcgm
from dashgen.demo.sim.hami import SharedNode
from dashgen.demo.sim.hami_names import Release
from dashgen.demo.sim.hami_nodes import add_hami
from dashgen.dsl.site import Site
from tests.doctor.asking import files, init, run, saved


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_without_data_the_file_changes_nothing_and_points_editors_to_the_schema(capsys):
    assert run(capsys, "init")[0] == 0
    assert load().site == Site()
    text = Path("dashgen.yaml").read_text()
    address = re.match(r"# yaml-language-server: \$schema=(\S+)", text)[1]
    assert "catalogs" in json.loads(Path(unquote(urlsplit(address).path)).read_text())["properties"]

    Path("dashgen.yaml").write_text(re.sub(r"(?m)^# (?=catalogs|kubernetes| )", "", text))
    assert set(load().site.catalogs) == {catalog.name for catalog in assemble(Site()).catalogs}
    assert load().site.kubernetes.labels == {"release": "kube-prometheus-stack"}


@pytest.mark.parametrize("name", ["dashgen.yaml", "dashgen.yml"])
def test_it_never_overwrites_or_shadows(capsys, tmp_path, name):
    Path(name).write_text("mine")
    status, _, error = run(capsys, "init")
    assert (status, f"{name} exists" in error) == (1, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}
    assert "# catalogs:" in run(capsys, "init", "-c", "-")[1]


def test_it_does_not_write_through_a_dangling_link(capsys):
    Path("dashgen.yaml").symlink_to("elsewhere")
    assert run(capsys, "init")[0] == 1
    assert not Path("elsewhere").exists()


def test_data_without_an_exporter_writes_nothing(capsys):
    Path("node.prom").write_text("node_load1 0.5\nslurm_nodes_idle 3\nsystem_vcpu_count 4\n")
    status, _, error = run(capsys, "init", "--scrape", "node.prom")
    assert (status, "found no exporter" in error) == (1, True)
    assert not Path("dashgen.yaml").exists()


@pytest.mark.parametrize(
    ("versions", "pin"),
    [
        (["3.0"], (3, 0, 4)),
        (["4.8.3"], (4, 6, 0)),
        (["4.9", "4.9"], (4, 9, 0)),
        (["4.5"], None),  # its default fields are also those of 3.3.7
        (["4.8.3", "4.9"], None),
        (["3.0", "4.5"], None),
    ],
)
def test_dcgm_is_pinned_only_where_the_data_proves_it(tmp_path, versions, pin):
    def add(build):
        for number, version in enumerate(versions):
            add_dcgm(build, build.machine(f"n{number}", 1), model=gpu.A100, version=version)

    assert init(files(*saved(tmp_path, add)), tmp_path, pin_version=True).catalog("dcgm").version == pin


@pytest.mark.parametrize(("versions", "pin"), [(["7.3", "7.3"], (7, 3, 0)), (["7.3", "26.1"], None)])
def test_a_stated_version_is_pinned_unless_the_fleet_is_mixed(tmp_path, versions, pin):
    def add(build):
        for number, version in enumerate(versions):
            add_ascend(build, build.machine(f"n{number}", 1), version=version)

    assert init(files(*saved(tmp_path, add)), tmp_path, pin_version=True).catalog("ascend").version == pin


@pytest.mark.parametrize(
    ("release", "pin"), [(Release("2.8"), (2, 8, 0)), (Release("2.10"), (2, 10, 0)), (Release("2.9", True), None)]
)
def test_hami_is_not_pinned_while_it_serves_both_sets_of_names(tmp_path, release, pin):
    paths = saved(tmp_path, lambda build: add_hami(build, "s", [SharedNode(build.machine("n", 1, shares=2))], release))
    assert init(files(*paths), tmp_path, pin_version=True).catalog("hami").version == pin


def test_a_version_is_pinned_only_when_asked(capsys, tmp_path):
    (path,) = saved(tmp_path, lambda build: add_dcgm(build, build.machine("n", 1), version="4.9"))
    assert "version:" not in run(capsys, "init", "-c", "-", "--scrape", path)[1]
    assert "version: 4.9.0" in run(capsys, "init", "-c", "-", "--scrape", path, "--pin-version")[1]
    assert run(capsys, "init", "--pin-version")[0] == 2


def test_init_then_build_gives_only_what_the_site_runs(capsys, tmp_path):
    (path,) = saved(tmp_path, lambda build: add_dcgm(build, build.machine("n", 1)))
    assert (run(capsys, "init", "--scrape", path)[0], run(capsys, "build")[0]) == (0, 0)
    pages = {path.stem: path.read_text() for path in Path("out/dashboards").glob("*.json")}
    assert {path.stem for path in Path("out/rules").glob("*.yaml")} - {"fleet", "kustomization"} == {"dcgm"}
    others = [catalog for catalog in assemble(Site()).catalogs if catalog.name != "dcgm"]
    assert not [uid for uid in pages for catalog in others if uid.startswith(f"dashgen-{catalog.name}")]
    assert set(re.findall(r"/d/([\w-]*\w)[/?]", "".join(pages.values()))) <= set(pages)
    read = set(re.findall(r"\w+", "".join(pages.values())))
    assert not read & {exposed.name for catalog in others for metric in catalog.markers for exposed in metric.exposed}


def test_text_in_the_data_stays_out_of_the_settings_structure(tmp_path):
    job = r"x\"\nrecording_rules: true #: ${a}"
    Path("f.prom").write_text(
        f'npu_chip_info_health_status{{job="npu",instance="a",id="0",model_name="{job}"}} 1\n'
        f'npu_exporter_version_info{{job="npu",instance="a",exporterVersion="{job}"}} 1\n'
        + "".join(
            f'npu_chip_info_power{{job="{name}",instance="b"}} 1\nnpu_chip_rival{{job="{name}",instance="b"}} 1\n'
            for name in (job, r"it's \"a\" (rival)")
        )
    )
    site = init(files("f.prom"), tmp_path)
    assert not site.recording_rules
    assert site.catalog("ascend").selector == (("job", "!~", 'it\'s "a" \\(rival\\)'),)
