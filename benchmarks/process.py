"""What a command costs, measured from outside it."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

DASHGEN = (sys.executable, "-m", "dashgen")


class TimedRun(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # at the peak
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
