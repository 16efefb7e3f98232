import pytest

from dashgen.build.load import load
from dashgen.cli import main
from dashgen.dsl.errors import UsageError
from dashgen.settings.read import read_settings
from tests.settings.reading import KNOWN, site


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(texts):
        for name, text in texts.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)

    return write


def read():
    return read_settings(None).site(KNOWN)


def test_mappings_are_merged_and_everything_else_is_replaced(files):
    files({
        "shared/root.yaml": "keep_labels: [rack]\nexclude: ['cluster=\"a\"']\ncatalogs: {dcgm: {version: 4.5.2}}",
        "shared/base.yaml": "extends: root.yaml\nalerts: {GPUTemperatureHigh: {threshold: 83, for: 10m}}",
        "dashgen.yaml": "extends: shared/base.yaml\nalerts: {GPUTemperatureHigh: {threshold: 80}}\n"
        "keep_labels: [row]\nexclude:\ncatalogs:\n  dcgm:\n  slurm:",
    })  # fmt: skip
    assert read() == site(
        "keep_labels: [row]\nexclude: ['cluster=\"a\"']\ncatalogs: {dcgm: {version: 4.5.2}, slurm: {}}\n"
        "alerts: {GPUTemperatureHigh: {threshold: 80, for: 10m}}"
    )


@pytest.mark.parametrize(
    ("base", "own", "message"),
    [
        ("\nalerts: {GPULsot: {}}", "alerts: {GPULost: {}}", r"^base.yaml:2:10: alerts: unknown alert"),
        ("alerts: {GPULost: {}}", "alerts: {GPULost: {threshold: 1}}", r"^dashgen.yaml:2:31: .* no threshold"),
        ("cluster_label: a-b", "cluster_label: dc", r"^base.yaml:1:16: cluster_label"),
        ("a: [", "", r"^base.yaml:\d+:\d+: not valid YAML"),
        ("extends: gone.yaml", "", r"^base.yaml:1:10: extends: cannot read gone.yaml"),
        ("extends: .", "", r"^base.yaml:1:10: extends: cannot read \."),
        ("extends: [a, b]", "", r"^base.yaml:1:10: extends: this list is not one file's path"),
        ("extends: ./base.yaml", "", r"^base.yaml:1:10: extends: .* cycle"),
        ("extends: link.yaml", "", r"cycle: dashgen.yaml -> base.yaml -> link.yaml"),
    ],
)
def test_a_mistake_is_reported_in_the_file_that_holds_it(files, tmp_path, base, own, message):
    files({"base.yaml": base, "dashgen.yaml": f"extends: base.yaml\n{own}"})
    (tmp_path / "link.yaml").symlink_to("dashgen.yaml")
    with pytest.raises(UsageError, match=message):
        read()


def test_ten_files_are_read_and_eleven_refused(files):
    files({f"{n}.yaml": f"extends: {n + 1}.yaml" for n in range(1, 10)} | {"10.yaml": "cluster_label: dc"})
    files({"dashgen.yaml": "extends: 2.yaml"})
    assert read().cluster_label == "dc"
    files({"dashgen.yaml": "extends: 1.yaml"})
    with pytest.raises(UsageError, match="more than 10 files"):
        read()


def test_a_path_is_relative_to_the_file_that_names_it(files):
    page = "from dashgen import *\nEXTENSION = Extension(dashboards=(Dashboard('own', 'Own', 'Ours.', ()),))"
    files({
        "shared/base.yaml": "extensions: [own.py]\ngrafana: {ca_file: ca.pem}",
        "shared/own.py": page,
        "dashgen.yaml": "extends: shared/base.yaml\ngrafana: {folder: EU}",
    })  # fmt: skip
    project = load()
    assert project.site.grafana.ca_file == "shared/ca.pem"
    assert "own" in [dashboard.name for dashboard in project.dashboards]


def test_a_second_settings_file_is_not_ignored_in_silence(files, capsys):
    files({"a.yaml": "", "b.yaml": ""})
    assert main(["metrics", "-c", "a.yaml", "-c", "b.yaml"]) == 0
    assert "-c a.yaml is ignored" in capsys.readouterr().err
