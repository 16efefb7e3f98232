"""Time, peak memory and requests of `dashgen doctor` on a large fleet, live and from a streamed file.

    python -m benchmarks.doctor_scale [--devices 16384] [--exporters dcgm ...] [--prometheus URL --time UNIX]

Without --prometheus, the simulated fleet is loaded into a Prometheus from PATH. Exits 1 if a limit is passed.
"""

import argparse
import json
import re
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.process import DASHGEN, timed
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
    run = timed([*DASHGEN, "doctor", "--json", *arguments], folder)
    targets = sum(exporter["targets"] for exporter in json.loads(run.output)["exporters"])
    cost = f"{run.seconds:.1f} s ({run.cpu_seconds:.1f} s of doctor's CPU), {run.megabytes:.0f} MB"
    print(f"{title}: {targets} targets, {cost}", flush=True)
    return run.seconds < MAX_SECONDS and run.megabytes < MAX_MEGABYTES


def api_requests(url: str) -> int:
    return round(sum(map(float, _API_REQUESTS.findall(request(f"{url}/metrics")))))


if __name__ == "__main__":
    sys.exit(main())
