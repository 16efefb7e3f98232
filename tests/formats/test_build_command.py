import pytest

from dashgen.cli import main


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "dashgen.yaml"
    path.write_text("catalogs: {dcgm: {}}\n")
    return path


def test_check_prints_a_diff_and_writes_nothing(settings, tmp_path, capsys):
    assert main(["build", "--check"]) == 1
    assert not (tmp_path / "out").exists()
    assert main(["build"]) == main(["build", "--check"]) == 0
    before = (tmp_path / "out/rules/dcgm.yaml").read_bytes()
    settings.write_text("catalogs: {dcgm: {}}\nkubernetes: {namespace: other}\noutputs: [rules]\n")
    capsys.readouterr()
    assert main(["build", "--check"]) == 1
    printed = capsys.readouterr().out
    assert "-  namespace: monitoring\n+  namespace: other\n" in printed
    assert "no longer made: out/dashboards/dashgen-dcgm.json" in printed
    assert (tmp_path / "out/rules/dcgm.yaml").read_bytes() == before


def test_bad_settings_exit_2_and_write_nothing(settings, tmp_path, capsys):
    settings.write_text("alerts:\n  GPUTemperatureHihg: {}\n")
    assert main(["build"]) == 2
    assert "dashgen.yaml:2:3: alerts: unknown alert" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
