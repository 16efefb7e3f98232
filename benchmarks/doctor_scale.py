"""Time, peak memory and requests of `dashgen doctor` on a large fleet, live and from a streamed file.

    python benchmarks/doctor_scale.py [--devices 16384] [--exporters dcgm ...] [--prometheus URL --time UNIX]

Without --prometheus, the simulated fleet is loaded into a Prometheus from PATH. Exits 1 if a limit is passed.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from dashgen.demo import servers
from dashgen.demo.backfill import backfill
from dashgen.demo.client import request
from dashgen.demo.endpoints import exposition
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.demo.sim.sized import sized

MAX_SECONDS = 60
MAX_MEGABYTES = 200
_API_REQUESTS = re.compile(rb'^prometheus_http_requests_total\{[^}]*handler="/api/v1/[^}]*\} (\S+)$', re.MULTILINE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", type=int, default=16_384)
    parser.add_argument("--exporters", nargs="+", choices=EXPORTERS, default=["dcgm"])
    parser.add_argument("--prometheus", metavar="URL", help="a Prometheus that already holds such a fleet")
    parser.add_argument("--time", help="the moment of its data")
    args = parser.parse_args()
    fleet = sized(args.devices, args.exporters, span=60)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        saved = folder / "fleet.prom"
        with saved.open("w", encoding="utf-8") as file:
            for target in fleet.targets:  # as federation gives it, a target at a time
                file.write(exposition(SimulatedFleet((target,), fleet.end).stored(fleet.end)))
        fits = measure(f"file of {saved.stat().st_size / 1e6:.0f} MB", ["--scrape", str(saved)], folder)

        url, moment = args.prometheus, args.time
        if not url:
            url, moment = stack.enter_context(servers.prometheus(folder / "prometheus")).url, str(fleet.end)
            backfill(url, fleet)
        before = api_requests(url)
        fits &= measure("live", ["--prometheus", url, *(["--time", moment] if moment else [])], folder)
        print(f"live: {api_requests(url) - before} requests")
    return 0 if fits else 1


def measure(title: str, arguments: list[str], folder: Path) -> bool:
    started = time.monotonic()
    command = [sys.executable, "-m", "dashgen", "doctor", "--json", *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - started
    if status:
        raise SystemExit(f"{title}: doctor failed")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    targets = sum(exporter["targets"] for exporter in json.loads(output)["exporters"])
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{title}: {targets} targets, {seconds:.1f} s ({cpu:.1f} s of doctor's CPU), {megabytes:.0f} MB", flush=True)
    return seconds < MAX_SECONDS and megabytes < MAX_MEGABYTES


def api_requests(url: str) -> int:
    return round(sum(map(float, _API_REQUESTS.findall(request(f"{url}/metrics")))))


if __name__ == "__main__":
    sys.exit(main())
