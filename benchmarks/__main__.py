"""Runs the benchmarks and prints each figure beside its target."""

import argparse
import signal
import sys

from benchmarks import build_cost, page_cost, query_cost, rule_cost, sample_counts


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parts = {
        "build": build_cost.measure,
        "queries": query_cost.measure,
        "pages": page_cost.measure,
        "rules": rule_cost.measure,
        "samples": sample_counts.measure,
    }
    parser.add_argument("--only", choices=parts, help="default: all")
    parser.add_argument("--devices", type=int, default=16_384, help="the size of the fleet (default: 16384)")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwind, so that the servers stop
    missed = False
    for name, measure in parts.items():
        for figure in measure(args.devices) if args.only in (None, name) else ():
            print(figure, flush=True)
            missed |= figure.missed
    return int(missed)


sys.exit(main())
