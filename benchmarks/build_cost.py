"""The whole build process, against bare grafanalib and against itself at ten times the size."""

import compileall
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.figure import Figure
from benchmarks.process import DASHGEN, peak_megabytes, timed
from dashgen.build.load import assemble
from dashgen.dsl.site import Site

ROUNDS = 15
HERE = Path(__file__).parent


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(_devices: int) -> Iterator[Figure]:
    for folder in ("dashgen", "metrics", "rules"):  # as pip does for an install, and did for grafanalib
        compileall.compile_dir(HERE.parent / folder, quiet=1)
    project = assemble(Site())
    panels = [sum(len(row.panels) for row in dashboard.rows) for dashboard in project.dashboards]
    dashgen = [*DASHGEN, "build", "-o", "out"]
    bare, ours = _best([[sys.executable, str(HERE / "bare_grafanalib.py"), *map(str, panels)], dashgen], ROUNDS)
    detail = f"{ours.seconds:.2f} s against {bare.seconds:.2f} s for {sum(panels)} panels"
    yield Figure("build time over bare grafanalib's", ours.seconds / bare.seconds, 6, detail)
    yield Figure("build CPU time over bare grafanalib's", ours.cpu_seconds / bare.cpu_seconds, detail="both processes")
    with tempfile.TemporaryDirectory() as folder:
        together = peak_megabytes(dashgen, Path(folder)) if sys.platform == "linux" else ours.megabytes
    yield Figure("build memory, MB", together, 150, f"{ours.megabytes:.0f} MB in the larger process")

    metrics = sum(len(catalog.metrics) for catalog in project.catalogs)
    sizes = [f"SIZE={metrics * times},{sum(panels) * times},{len(project.alerts) * times}" for times in (1, 10)]
    small, large = _best([["env", size, *dashgen, "-c", str(HERE / "synthetic.yaml")] for size in sizes], 3)
    detail = f"{large.seconds:.1f} s against {small.seconds:.1f} s"
    yield Figure("ten times the declarations: time", large.seconds / small.seconds, 11, detail)
    yield Figure("ten times the declarations: memory", large.megabytes / small.megabytes, 11)


def _best(commands: Sequence[Sequence[str]], rounds: int) -> list[Run]:
    """The commands take turns, and each keeps its best round: other load on the machine can only add time."""
    runs = [[_run(command) for command in commands] for _ in range(rounds)]
    return [Run(*map(min, zip(*each, strict=True))) for each in zip(*runs, strict=True)]


def _run(command: Sequence[str]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        run = timed(command, Path(folder))
    return Run(run.seconds, run.cpu_seconds, run.megabytes)
