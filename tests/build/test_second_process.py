"""`dashgen build` checks in a second process while it renders. That must change nothing but the time."""

import os
import re
import shutil
import signal
import subprocess
import sys
from typing import NamedTuple

import pytest

from tests.build.test_extensions import HEAD

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux gets a second process")

# An extension runs inside the command, so it can choose the cores and tell which process did the checking.
STAGE = """\
import atexit, os, signal, sys
from grafanalib.core import TimeSeries
os.sched_getaffinity = lambda pid: set(range({cores}))
os.register_at_fork(after_in_child=lambda: {in_child})
atexit.register(lambda: print("checked alone:", "dashgen.checks.build" in sys.modules))
def stat(query, unit=units.COUNT):
    return Stat("t", "d", raw(query, unit, exporter=EXPORTER))
def page(name, query="count(up)"):
    return Dashboard(name, "Same", "d", (Row("r", (stat(query),)),))
def plain(**settings):
    return GrafanalibPanel("t", "d", TimeSeries(**settings))
"""
MISSPELT = 'rows(stat("count(DCGM_FI_DEV_GPU_TMP{<scope>})"))'
FAILED_CHECKS = {
    'rows(stat("sum(DCGM_FI_DEV_POWER_USAGE{<scope>})", units.WATTS))': ["double-count"],
    MISSPELT: ["unknown-metric"],
    # These series are not known when the dashboard is rendered: only alerts read one, and the other is optional.
    'rows(stat("count(dashgen:dcgm_gpu:ecc_errors)"))': [],
    'rows(stat("count(dashgen:dcgm_gpu:ecc_error)"))': ["unknown-metric"],
    'rows(stat("count by (nod) (dashgen:dcgm_gpu:ecc_errors)"))': ["unknown-label"],
    'rows(stat("sum(node:accelerator_devices:sum)"))': [],
    'Extension(dashboards=(page("a"), page("b")))': ["duplicate"],
    'Extension(dashboards=(page("a", "count(dashgen:dcgm_gpu:ecc_errors)"), page("b")))': ["duplicate"],
    f"Extension(rows={MISSPELT}.rows, alerts=(Alert(**alert(usage.POWER.per_device())),))": [
        "unknown-metric",
        "alert-condition",
    ],
    # JSON has no infinity, so writing the dashboard fails before the checks have answered.
    'rows(Stat("t", "d", usage.POWER.per_device().sum(), levels=(Level(float("inf"), "red"),)))': ["schema"],
}


class Outcome(NamedTuple):
    status: int
    messages: str
    files: dict


class Site:
    def __init__(self, folder):
        self.folder = folder
        (folder / "dashgen.yaml").write_text("catalogs: {dcgm: {}}\nextensions: [mine.py]\nrecording_rules: true\n")

    def start(self, extension, cores=2, in_child="None"):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        stage = STAGE.format(cores=cores, in_child=in_child)
        (self.folder / "mine.py").write_text(f"{HEAD}{stage}EXTENSION = {extension}\n", "utf-8")
        command = [sys.executable, "-B", "-m", "dashgen", "build"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.folder, text=True, start_new_session=True, **pipes)

    def build(self, extension, checked_alone, **stage):
        process = self.start(extension, **stage)
        output, messages = process.communicate(timeout=120)
        assert output.count("checked alone:") == 1
        assert f"checked alone: {checked_alone}" in output
        assert_none_left(process)
        files = {path: path.read_bytes() for path in self.folder.glob("out/**/*") if path.is_file()}
        return Outcome(process.returncode, messages, files)


def assert_none_left(process):
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.mark.parametrize(("extension", "failed"), FAILED_CHECKS.items())
def test_two_processes_report_and_write_what_one_does(site, extension, failed):
    outcome = site.build(extension, checked_alone=False)
    assert outcome == site.build(extension, checked_alone=True, cores=1)
    assert re.findall(r"^mine\.py:\d+: .* \[([a-z-]+)\]$", outcome.messages, re.MULTILINE) == failed
    assert "Traceback" not in outcome.messages
    is_sound = failed in ([], ["double-count"])  # which is a warning
    assert (outcome.status, bool(outcome.files)) == ((0, True) if is_sound else (1, False))


@pytest.mark.parametrize(
    "death",
    [
        "os.kill(os.getpid(), signal.SIGKILL)",
        "setattr(sys.modules['pickle'], 'dump', lambda findings, pipe: (pipe.write(b'\\x80\\x04]'), pipe.flush()))",
    ],
    ids=["at once", "halfway through its answer"],
)
def test_a_mistake_is_still_found_if_the_second_process_ends(site, death):
    outcome = site.build(MISSPELT, checked_alone=True, in_child=death)
    assert (outcome.status, outcome.files) == (1, {})
    assert "did you mean DCGM_FI_DEV_GPU_TEMP" in outcome.messages


def test_a_panel_that_cannot_be_sent_to_the_second_process_is_built(site):
    extension = 'rows(plain(unit=type("Local", (str,), {})("watt")))'
    outcome = site.build(extension, checked_alone=True)
    assert (outcome.status, outcome.messages) == (0, "")
    assert outcome == site.build(extension, checked_alone=True, cores=1)


def test_a_mistake_in_rendering_leaves_no_process(site):
    extension = 'rows(SitePanel("t", "d", usage.POWER.per_device(), lambda site: site.nothing))'
    process = site.start(extension)
    assert "AttributeError" in process.communicate(timeout=120)[1]
    assert_none_left(process)


def test_ctrl_c_ends_both_processes_quietly(site):
    waiting = "setattr(sys.modules['pickle'], 'load', lambda pipe: (print('forked', flush=True), signal.pause()))"
    process = site.start("Extension()", in_child=waiting)
    assert process.stdout.readline() == "forked\n"
    os.killpg(process.pid, signal.SIGINT)
    messages = process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert "Traceback" not in messages
    assert_none_left(process)
    assert not (site.folder / "out").exists()


def test_the_second_process_ends_when_the_first_is_killed(site):
    process = site.start("Extension()", in_child="os.kill(os.getppid(), signal.SIGKILL)")
    assert process.communicate(timeout=120) == ("", "")  # it holds both pipes open for as long as it lives
    assert process.returncode == -signal.SIGKILL
