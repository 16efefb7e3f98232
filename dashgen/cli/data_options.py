"""Where doctor, init and backtest read a site's data."""

import argparse
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from dashgen.doctor.access import CREDENTIALS, prometheus_access, without_query_page
from dashgen.dsl.errors import UsageError
from dashgen.net.access import Access

if TYPE_CHECKING:
    from dashgen.doctor.client import Client
    from dashgen.doctor.source import DataSource

MAX_TIMEOUT = 3600


def add_data_options(parser: argparse.ArgumentParser, required: bool) -> None:
    place = parser.add_mutually_exclusive_group(required=required)
    place.add_argument("--prometheus", metavar="URL", help="a Prometheus-compatible API, with any sub-path")
    place.add_argument(
        "--scrape", nargs="+", action="extend", metavar="FILE", help="saved /metrics output; - is standard input"
    )
    server = add_access_options(parser, "with --prometheus")
    server.add_argument("--time", type=moment, metavar="TIME", help="Unix or ISO 8601 time to look at (default: now)")


def add_access_options(parser: argparse.ArgumentParser, title: str) -> "argparse._ArgumentGroup":
    server = parser.add_argument_group(title, f"Credentials come from {CREDENTIALS}.")
    server.add_argument("--tenant", metavar="ID", help="sent as X-Scope-OrgID")
    server.add_argument("--ca-file", metavar="FILE", help="a private CA's certificate")
    server.add_argument("--timeout", type=_seconds, metavar="SECONDS", help="for each reply (default: 60)")
    # argparse would quote these in its error, and they tend to be URLs with passwords, or tokens.
    parser.add_argument("misplaced", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--token", "--password", dest="secret", help=argparse.SUPPRESS)
    return server


def connected(access: Access, args: argparse.Namespace) -> "closing[Client]":
    from dashgen.doctor.client import Client

    def client_for(access: Access) -> "closing[Client]":
        return closing(Client(access, args.tenant or "", args.ca_file or "", args.timeout or 60))

    if base := without_query_page(access):
        with client_for(access) as client:
            access = access if client.finds_api() else base
    return client_for(access)


@contextmanager
def data_source(args: argparse.Namespace) -> Iterator["DataSource | None"]:
    from dashgen.doctor.source import LiveServer, SavedScrapes

    if args.misplaced or args.secret is not None:
        raise UsageError(f"give a URL with --prometheus, files with --scrape, and credentials in {CREDENTIALS}")
    if args.prometheus is None:
        if any(value is not None for value in (args.tenant, args.ca_file, args.time, args.timeout)):
            raise UsageError("--tenant, --ca-file, --time and --timeout go with --prometheus")
        yield SavedScrapes(args.scrape) if args.scrape else None
        return

    with connected(prometheus_access(args.prometheus, os.environ), args) as client:
        yield LiveServer(client, args.time)


def moment(text: str) -> float:
    try:
        if text.replace(".", "", 1).isdigit():
            return datetime.fromtimestamp(float(text), UTC).timestamp()
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError, OSError):
        raise argparse.ArgumentTypeError(f"{text!r} is no time such as 1767225600 or 2026-01-01T00:00Z") from None


def _seconds(text: str) -> float:
    if text.isascii() and text.replace(".", "", 1).isdigit() and 0 < float(text) <= MAX_TIMEOUT:
        return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0 and up to {MAX_TIMEOUT}")
