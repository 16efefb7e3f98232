"""A small change to the settings is a small diff in the pull request."""

import subprocess

import pytest

from dashgen.cli import main

OUTPUTS = "outputs: [rules, configmaps, runbooks]\n"


def build(out, settings):
    path = out.with_suffix(".yaml")
    path.write_text(settings, "utf-8")
    assert main(["build", "-c", str(path), "-o", str(out)]) == 0


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    build(folder / "old", OUTPUTS)
    return folder


@pytest.mark.parametrize(("alert", "threshold"), [("GPUTemperatureHigh", 83), ("GPUAllocatedButIdle", 0.1)])
def test_one_changed_threshold_is_a_diff_under_10_kb(folder, alert, threshold):
    build(folder / "new", f"{OUTPUTS}alerts: {{{alert}: {{threshold: {threshold}}}}}\n")
    command = ["git", "diff", "--no-index", "--no-color", "--no-ext-diff", "--unified=3", "old", "new"]
    diff = subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
    assert 0 < len(diff) < 10_000
