"""`dashgen build` checks in a second process while it renders. That must change nothing but the time."""

import os
import re
import shutil
import signal
import subprocess
import sys
from typing import NamedTuple

import pytest

from dashgen.build.check_runner import CheckRunner
from dashgen.build.load import load
from dashgen.build.pipeline import render_documents
from dashgen.checks.build import check_build
from tests.build.test_extensions import HEAD

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux gets a second process")

# An extension runs inside the command, so it can choose the cores and tell which process did the checking.
PRELUDE = """\
import atexit, concurrent.futures, os, signal, sys
os.sched_getaffinity = lambda pid: set(range({cores}))
os.register_at_fork(after_in_child=lambda: {in_child})
atexit.register(lambda: print("checked in parent:", "dashgen.checks.build" in sys.modules))
"""
SHORTHANDS = """\
def stat(query, unit=units.COUNT):
    return Stat("t", "d", raw(query, unit, exporter=EXPORTER))
def stat_of_helper(query):
    return Stat("t", "d", recorded("mine:h", raw(query, units.COUNT, exporter=EXPORTER), "x").max())
def stat_in_group(number, group):
    helper = recorded(f"mine:h{number}", usage.POWER.per_device() > number, "x")
    return Stat(f"t{number}", "d", helper.in_fleet_file(group).max())
def page(name, query="count(up)"):
    return Dashboard(name, "Same", "d", (Row("r", (stat(query),)),))
"""
MISSPELT = 'rows(stat("count(DCGM_FI_DEV_GPU_TMP{<scope>})"))'
READS_OPTIONAL_RULE = 'rows(stat("sum(node:accelerator_devices:sum)"))'
FAILED_CHECKS = {
    'rows(stat("sum(DCGM_FI_DEV_POWER_USAGE{<scope>})", units.WATTS))': ["double-count"],
    MISSPELT: ["unknown-metric"],
    # These series are not known when the dashboard is rendered: only alerts read one, and the other is optional.
    'rows(stat("count(dashgen:dcgm_gpu:ecc_errors)"))': [],
    'rows(stat("count(dashgen:dcgm_gpu:ecc_error)"))': ["unknown-metric"],
    'rows(stat("count by (nod) (dashgen:dcgm_gpu:ecc_errors)"))': ["unknown-label"],
    'rows(stat_of_helper("count by (<cluster>, nod) (dashgen:dcgm_gpu:ecc_errors)"))': ["unknown-label"],
    READS_OPTIONAL_RULE: [],
    'rows(stat_of_helper("sum("))': ["syntax"],
    'Extension(dashboards=(page("a"), page("b")))': ["duplicate"],
    # The 21st rule of one group starts a second, whose name is taken.
    "rows(*(stat_in_group(n, 'mine' if n < 21 else 'mine-2') for n in range(22)))": ["duplicate"],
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


class BuildFolder:
    def __init__(self, path):
        self.path = path

    def write(self, extension, prelude=""):
        # The optional rules make every dashboard wait for the rule files, which would hide the early checks.
        settings = f"catalogs: {{dcgm: {{}}}}\nrecording_rules: {extension == READS_OPTIONAL_RULE}\n"
        (self.path / "dashgen.yaml").write_text(f"{settings}extensions: [mine.py]\n")
        (self.path / "mine.py").write_text(f"{HEAD}{SHORTHANDS}{prelude}EXTENSION = {extension}\n", "utf-8")

    def start(self, extension, cores=2, in_child="None"):
        shutil.rmtree(self.path / "out", ignore_errors=True)
        self.write(extension, PRELUDE.format(cores=cores, in_child=in_child))
        command = [sys.executable, "-B", "-m", "dashgen", "build"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.path, text=True, start_new_session=True, **pipes)

    def build(self, extension, checked_in_parent, **prelude):
        process = self.start(extension, **prelude)
        output, messages = process.communicate(timeout=120)
        assert output.count("checked in parent:") == 1
        assert f"checked in parent: {checked_in_parent}" in output
        assert_none_left(process)
        files = {path: path.read_bytes() for path in self.path.glob("out/**/*") if path.is_file()}
        return Outcome(process.returncode, messages, files)


def assert_none_left(process):
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@pytest.fixture
def folder(tmp_path):
    return BuildFolder(tmp_path)


@pytest.mark.parametrize(("extension", "failed"), FAILED_CHECKS.items())
def test_two_processes_report_and_write_what_one_does(folder, extension, failed):
    outcome = folder.build(extension, checked_in_parent=False)
    assert outcome == folder.build(extension, checked_in_parent=True, cores=1)
    assert re.findall(r"^mine\.py:\d+: .* \[([a-z-]+)\]$", outcome.messages, re.MULTILINE) == failed
    assert "Traceback" not in outcome.messages
    is_sound = failed in ([], ["double-count"])  # which is a warning
    assert (outcome.status, bool(outcome.files)) == ((0, True) if is_sound else (1, False))


@pytest.mark.parametrize("extension", FAILED_CHECKS)
def test_checking_each_dashboard_early_finds_what_checking_all_at_the_end_does(folder, extension):
    folder.write(extension)
    project = load(folder.path / "dashgen.yaml")
    checks = CheckRunner(project)
    documents = render_documents(project, checks)
    assert checks.findings() == check_build(documents, project.catalogs, project.site)


@pytest.mark.parametrize(
    "death",
    [
        "os.kill(os.getpid(), signal.SIGKILL)",
        "setattr(sys.modules['pickle'], 'dump', lambda findings, pipe: (pipe.write(b'\\x80\\x04]'), pipe.flush()))",
    ],
    ids=["at once", "halfway through its answer"],
)
def test_a_mistake_is_still_found_if_the_second_process_ends(folder, death):
    outcome = folder.build(MISSPELT, checked_in_parent=True, in_child=death)
    assert (outcome.status, outcome.files) == (1, {})
    assert "did you mean DCGM_FI_DEV_GPU_TEMP" in outcome.messages


def test_a_panel_that_cannot_be_sent_to_the_second_process_is_built(folder):
    extension = 'rows(GrafanalibPanel("t", "d", TimeSeries(unit=type("Local", (str,), {})("watt"))))'
    outcome = folder.build(extension, checked_in_parent=True)
    assert (outcome.status, outcome.messages) == (0, "")
    assert outcome == folder.build(extension, checked_in_parent=True, cores=1)


def test_a_mistake_in_rendering_leaves_no_process(folder):
    extension = 'rows(SitePanel("t", "d", usage.POWER.per_device(), lambda site: site.nothing))'
    process = folder.start(extension)
    assert "AttributeError" in process.communicate(timeout=120)[1]
    assert_none_left(process)


def test_a_mistake_in_rendering_ends_the_build_though_a_worker_holds_the_pipe(folder):
    worker = "concurrent.futures.ProcessPoolExecutor(1)"
    render = f"lambda self, pool={worker}: (pool.submit(abs, 1).result(), {{'type': 'text', 'x': {{1}}}})[1]"
    panel = f"type('Forking', (TimeSeries,), dict(to_json_data={render}))()"
    process = folder.start(f"rows(GrafanalibPanel('t', 'd', {panel}))")
    assert "cannot be written as JSON" in process.communicate(timeout=120)[1]
    assert_none_left(process)


def test_ctrl_c_ends_both_processes_quietly(folder):
    waiting = "setattr(sys.modules['pickle'], 'load', lambda pipe: (print('forked', flush=True), signal.pause()))"
    process = folder.start("Extension()", in_child=waiting)
    assert process.stdout.readline() == "forked\n"
    os.killpg(process.pid, signal.SIGINT)
    messages = process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert "Traceback" not in messages
    assert_none_left(process)
    assert not (folder.path / "out").exists()


def test_the_second_process_ends_when_the_first_is_killed(folder):
    process = folder.start("Extension()", in_child="os.kill(os.getppid(), signal.SIGKILL)")
    assert process.communicate(timeout=120) == ("", "")  # it holds both pipes open for as long as it lives
    assert process.returncode == -signal.SIGKILL
