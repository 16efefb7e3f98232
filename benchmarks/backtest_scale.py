"""Time, peak memory and requests of `dashgen backtest` on a long history of NVIDIA GPUs.

    python -m benchmarks.backtest_scale [--devices 1024] [--days 7] [--keep] [--prometheus URL --until UNIX]

One simulated cluster of 64 GPUs, with faults, restarts and failed scrapes, is copied under other cluster names. Only
metrics that a rule names are stored. Needs Prometheus on PATH. Exits 1 if a limit is passed.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from dashgen.build.load import assemble
from dashgen.build.pipeline import render_documents
from dashgen.demo import servers
from dashgen.demo.backfill import encode
from dashgen.demo.remote_write import send
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.demo.sim.sized import sized
from dashgen.dsl.site import Site

MAX_SECONDS = 300
MAX_MEGABYTES = 300
DAY = 86_400
CLUSTER_SIZE = 64
FIRST_CLUSTER = "copy-0000"
# What befalls each cluster every day, and for how many minutes.
DAILY_FAULTS = {
    "xid-79": 90,
    "overheating": 45,
    "lost-device": 120,
    "idle-allocation": 300,
    "dead-exporter": 40,
    "exporter-restart": 2,
    "flaky-scrape": 240,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", type=int, default=1024, help=f"a multiple of {CLUSTER_SIZE}")
    parser.add_argument("--days", type=int, default=7)
    parser.add_argument("--keep", action="store_true", help="serve the history until Ctrl-C, and measure nothing")
    parser.add_argument("--prometheus", metavar="URL", help="a Prometheus that already holds such a history")
    parser.add_argument("--until", help="the end of its data")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwind, so that the server stops

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url, until = args.prometheus, args.until
        if not url:
            fleet = troubled_cluster(args.days + 1)  # backtest reads a day before the range, for the rules' memory
            url, until = stack.enter_context(servers.prometheus(folder / "prometheus")).url, f"{fleet.end:.0f}"
            send(url, copies(fleet, args.devices // CLUSTER_SIZE))
        if args.keep:
            print(f"--prometheus {url} --until {until}", flush=True)
            with suppress(KeyboardInterrupt):
                signal.pause()
            return 0
        return 0 if measure(["--prometheus", url, "--until", until, "--since", f"{args.days}d"], folder) else 1


def troubled_cluster(days: int) -> SimulatedFleet:
    fleet = sized(CLUSTER_SIZE, ["dcgm"], clusters=[FIRST_CLUSTER], span=days * DAY)
    chance = random.Random(0)
    faults = []
    for day in range(days):
        for kind, minutes in DAILY_FAULTS.items():
            start = fleet.end - (day + 1) * DAY + chance.randrange(0, DAY - minutes * 60, 30)
            node = chance.choice(fleet.targets).node
            faults.append(Fault(kind, "dcgm", node, start, start + minutes * 60, chance.randrange(8)))
    return fleet.with_faults(*faults)


def copies(fleet: SimulatedFleet, count: int) -> Iterator[bytes]:
    documents = render_documents(assemble(Site())).rules
    queries = " ".join(rule["expr"] for document in documents for _, rule in document.rules())
    times = fleet.times
    for target in fleet.targets:
        blocks = (
            block._replace(readings={name: values for name, values in block.readings.items() if name in queries})
            for block in fleet.history(target, times)
        )
        for series in encode(blocks, times):
            for number in range(count):
                yield series.replace(FIRST_CLUSTER.encode(), f"copy-{number:04}".encode(), 1)


def measure(arguments: list[str], folder: Path) -> bool:
    started = time.monotonic()
    command = [sys.executable, "-m", "dashgen", "backtest", "--json", *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - started
    if status or (report := json.loads(output))["failures"]:
        raise SystemExit("backtest did not read the whole history")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(
        f"{seconds:.0f} s ({usage.ru_utime + usage.ru_stime:.0f} s of backtest's CPU), {megabytes:.0f} MB, "
        f"{report['requests']} requests, {len(report['episodes'])} episodes at a step of {report['step']} s; "
        f"load average {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores"
    )
    return seconds < MAX_SECONDS and megabytes < MAX_MEGABYTES


if __name__ == "__main__":
    sys.exit(main())
