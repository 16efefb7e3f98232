"""A small change to the settings is a small diff in the pull request."""

import difflib

import pytest

from dashgen.cli import main

OUTPUTS = "outputs: [rules, configmaps, runbooks]\n"


def built_lines(folder, settings):
    (folder / "dashgen.yaml").write_text(settings, "utf-8")
    assert main(["build", "-c", str(folder / "dashgen.yaml"), "-o", str(folder / "out")]) == 0
    files = (path for path in (folder / "out").rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_text("utf-8").splitlines(keepends=True) for path in files}


@pytest.fixture(scope="module")
def defaults(tmp_path_factory):
    return built_lines(tmp_path_factory.mktemp("defaults"), OUTPUTS)


@pytest.mark.parametrize(("alert", "threshold"), [("GPUTemperatureHigh", 83), ("GPUAllocatedButIdle", 0.1)])
def test_one_changed_threshold_is_a_diff_under_10_kb(defaults, tmp_path, alert, threshold):
    changed = built_lines(tmp_path, f"{OUTPUTS}alerts: {{{alert}: {{threshold: {threshold}}}}}\n")
    diff = "".join(line for path, lines in defaults.items() for line in difflib.unified_diff(lines, changed[path]))
    assert 0 < len(diff.encode()) < 10_000
