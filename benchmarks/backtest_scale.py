"""Time, peak memory and requests of `dashgen backtest` on a long history of NVIDIA GPUs.

    python -m benchmarks.backtest_scale [--devices 1024] [--days 7] [--data FOLDER]

One simulated cluster of 64 GPUs, with faults, restarts and failed scrapes, is copied under other cluster names. Only
metrics that a rule names are stored. Needs Prometheus on PATH. Exits 1 if a limit is passed.
"""

import argparse
import json
import os
import random
import re
import signal
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.process import DASHGEN, timed
from dashgen.build.load import assemble
from dashgen.build.pipeline import render_documents
from dashgen.demo import servers
from dashgen.demo.backfill import encode
from dashgen.demo.client import request
from dashgen.demo.remote_write import send
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.demo.sim.sized import sized
from dashgen.dsl.duration import DAY, seconds
from dashgen.dsl.site import Site

MAX_SECONDS = 300
MAX_MEGABYTES = 300
END = 20_000 * DAY
BLOCK = "18h"  # what Prometheus compacts to at its default retention
SCRAPES_IN_A_WRITE = 720  # under half a block, since Prometheus refuses samples that are older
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
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="keep the history here, for the next run")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwind, so that the server stops

    with tempfile.TemporaryDirectory() as empty:
        folder = (args.data or Path(empty)).resolve() / f"{args.devices}-gpus-{args.days}-days"
        if not (folder / "complete").exists():
            store(folder, args.devices, args.days + 1)  # backtest reads a day before the range, for the rules' memory
        with servers.prometheus(folder, block=BLOCK) as server:
            return 0 if measure(server.url, args.days, Path(empty)) else 1


def store(folder: Path, devices: int, days: int) -> None:
    if folder.exists():
        raise SystemExit(f"{folder} holds an unfinished history. Delete it.")
    fleet = troubled_cluster(days)
    times = fleet.times
    with servers.prometheus(folder, block=BLOCK) as server:
        for first in range(0, len(times) - 1, SCRAPES_IN_A_WRITE):
            # Writes overlap by a scrape, so that a series which ends between two of them gets its stale marker.
            send(server.url, copies(fleet, times[first : first + SCRAPES_IN_A_WRITE + 1], devices // CLUSTER_SIZE))
        while own_metric(server.url, "prometheus_tsdb_head_min_time_seconds") < END - 1.5 * seconds(BLOCK):
            time.sleep(1)  # it is still writing blocks
    (folder / "complete").touch()


def troubled_cluster(days: int) -> SimulatedFleet:
    fleet = sized(CLUSTER_SIZE, ["dcgm"], clusters=[FIRST_CLUSTER], end=END, span=days * DAY)
    chance = random.Random(0)
    faults = []
    for day in range(days):
        for kind, minutes in DAILY_FAULTS.items():
            start = fleet.end - (day + 1) * DAY + chance.randrange(0, DAY - minutes * 60, 30)
            node = chance.choice(fleet.targets).node
            faults.append(Fault(kind, "dcgm", node, start, start + minutes * 60, chance.randrange(8)))
    return fleet.with_faults(*faults)


def copies(fleet: SimulatedFleet, times: Sequence[float], count: int) -> Iterator[bytes]:
    documents = render_documents(assemble(Site())).rules
    queries = " ".join(rule["expr"] for document in documents for _, rule in document.rules())
    for target in fleet.targets:
        blocks = (
            block._replace(readings={name: values for name, values in block.readings.items() if name in queries})
            for block in fleet.history(target, times)
        )
        for series in encode(blocks, times):
            for number in range(count):
                yield series.replace(FIRST_CLUSTER.encode(), f"copy-{number:04}".encode(), 1)


def measure(url: str, days: int, folder: Path) -> bool:
    before = own_metric(url, "process_cpu_seconds_total")
    run = timed([*DASHGEN, "backtest", "--json", "--prometheus", url, f"--until={END}", f"--since={days}d"], folder)
    server_seconds = own_metric(url, "process_cpu_seconds_total") - before
    report = json.loads(run.output)
    if report["failures"] or not report["episodes"]:
        raise SystemExit("backtest did not read the whole history")
    print(
        f"{run.seconds:.0f} s, {run.megabytes:.0f} MB; CPU: {run.cpu_seconds:.0f} s of backtest's and "
        f"{server_seconds:.0f} s of the server's; {report['requests']} requests; {len(report['episodes'])} episodes, "
        f"{sum(episode['approximate'] for episode in report['episodes'])} of them approximate; "
        f"load average {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores"
    )
    return run.seconds < MAX_SECONDS and run.megabytes < MAX_MEGABYTES


def own_metric(url: str, name: str) -> float:
    return float(re.findall(rf"^{name} (\S+)$", request(f"{url}/metrics").decode(), re.MULTILINE)[0])


if __name__ == "__main__":
    sys.exit(main())
