"""What a command costs, measured from outside it."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

DASHGEN = (sys.executable, "-m", "dashgen")


class TimedRun(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # at the peak of its largest process
    output: bytes


def timed(command: Sequence[str], folder: Path) -> TimedRun:
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, output)
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return TimedRun(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes, output)


def peak_megabytes(command: Sequence[str], folder: Path) -> float:
    """Of a command and its children together, with shared pages counted once. Needs Linux, and slows the command."""
    peak = 0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(FileNotFoundError, ProcessLookupError):  # a process ends between two reads
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
                maps = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in (process.pid, *children))
                peak = max(peak, sum(map(int, re.findall(r"^Pss: +(\d+) kB", maps, re.MULTILINE))))
            time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak * 1024 / 1e6
