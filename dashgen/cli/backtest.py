"""dashgen backtest"""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import asdict

from dashgen.backtest.history import History
from dashgen.backtest.report import BacktestReport
from dashgen.backtest.run import backtest
from dashgen.backtest.spans import Span
from dashgen.build.load import load
from dashgen.cli.backtest_output import report_lines
from dashgen.cli.data_options import add_access_options, connected, moment
from dashgen.cli.options import add_config, errors_as_json
from dashgen.doctor.access import CREDENTIALS, prometheus_access
from dashgen.dsl.duration import parse_milliseconds, seconds
from dashgen.dsl.errors import UsageError

_CLOCK_SKEW_SECONDS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    add = parser.add_argument
    add("--prometheus", required=True, metavar="URL", help="a Prometheus-compatible API, with any sub-path")
    add("--since", type=_duration("1m", "400d"), default="7d", help="how far back from --until (default: 7d)")
    add("--until", type=moment, metavar="TIME", help="RFC 3339 or Unix seconds (default: now)")
    add("--step", type=_duration("10s", "10m"), default="1m", help="the time between evaluations (default: 1m)")
    add("--parallel", type=int, choices=range(1, 9), default=4, metavar="N", help="queries at a time (default: 4)")
    add("--json", action="store_true", help="print every episode and the whole report as one JSON object")
    add_access_options(parser, "access")


def run(args: argparse.Namespace) -> int:
    try:
        with errors_as_json(args.json):
            report = _report(args)
    finally:
        _show("")
    print(json.dumps(asdict(report), indent=2) if args.json else "\n".join(report_lines(report)))
    return 0


def _report(args: argparse.Namespace) -> BacktestReport:
    if args.misplaced or args.secret is not None:
        raise UsageError(f"give the URL with --prometheus, and credentials in {CREDENTIALS}")
    now = time.time()
    until = int(now if args.until is None else args.until)
    if until > now + _CLOCK_SKEW_SECONDS:  # the missing data would look like an outage
        raise UsageError("--until is in the future. A time that ends in Z is UTC; leave --until out to end now.")
    if until <= args.since:
        raise UsageError("--since reaches back before 1970. Give --until as RFC 3339 or Unix seconds.")
    access, project = prometheus_access(args.prometheus, os.environ), load(args.config)
    with connected(access, args) as client:

        def names(start: int, end: int) -> list[str]:  # the first request, so doctor's client explains bad access
            found = client.get("label/__name__/values", start=start, end=end)
            return [name for name in found if isinstance(name, str)] if isinstance(found, list) else []

        def progress(doing: str, share: float) -> None:
            _show(f"{doing}: {share:.0%}")

        history = History(client.http, args.parallel)
        return backtest(project, history, names, Span(until - args.since, until), args.step, progress)


def _show(text: str) -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def _duration(least: str, most: str) -> Callable[[str], int]:
    def whole_seconds(text: str) -> int:
        length, rest = divmod(parse_milliseconds(text) or 0, 1000)
        if rest or not seconds(least) <= length <= seconds(most):
            raise argparse.ArgumentTypeError(f"{text!r} is no duration from {least} to {most}, in whole seconds")
        return length

    return whole_seconds
