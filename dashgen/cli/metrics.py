"""dashgen metrics: list a catalog."""

import argparse
import json
from collections.abc import Sequence
from itertools import groupby

from dashgen.build.load import load
from dashgen.cli.options import add_config
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Json
from dashgen.dsl.errors import UsageError
from dashgen.dsl.metric import Exposed, MetricFacts
from dashgen.dsl.suggest import suggest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("catalog", nargs="?", metavar="CATALOG", help="default: all")
    parser.add_argument("--json", action="store_true", help="an array with one object for each exposed name")
    add_config(parser)


def run(args: argparse.Namespace) -> int:
    catalogs = _chosen(load(args.config).catalogs, args.catalog)
    if args.json:
        entries = [_entry(m, exposed) for catalog in catalogs for m in catalog.metrics for exposed in m.exposed]
        print(json.dumps(entries, indent=2))
    else:
        print("\n\n".join(block for catalog in catalogs for block in _listing(catalog)))
    return 0


def _chosen(catalogs: Sequence[Catalog], name: str | None) -> Sequence[Catalog]:
    names = [catalog.name for catalog in catalogs]
    if name is None or name in names:
        return [catalog for catalog in catalogs if name in (None, catalog.name)]
    raise UsageError(f"there is no catalog {name!r}; {suggest(name, names)}")


def _entry(metric: MetricFacts, exposed: Exposed) -> Json:
    return {
        "catalog": metric.exporter.name,
        "name": exposed.name,
        "kind": metric.kind,
        "unit": exposed.unit.name,
        "labels": exposed.labels,
        "family": metric.name,
        "group": metric.group,
        "since": exposed.since or None,
        "until": exposed.until or None,
        "optional": metric.optional,
        "hardware": metric.hardware.text,
        "help": metric.help,
        "states": metric.states,
        "source": metric.source,
    }


def _listing(catalog: Catalog) -> list[str]:
    blocks = []
    for group in dict.fromkeys(metric.group for metric in catalog.metrics):
        metrics = [metric for metric in catalog.metrics if metric.group == group]
        rows = [row for metric in metrics for row in _rows(metric)]
        widths = [max(len(row[column]) for row in rows) for column in range(3)]
        lines = ["  " + "  ".join([*map(str.ljust, row, widths), row[3]]).rstrip() for row in rows]
        names = sum(len(metric.exposed) for metric in metrics)
        title = f"{catalog.name}, {group}" if group else catalog.name
        blocks.append("\n".join([f"{title}: {len(metrics)} metrics under {names} names", *lines]))
    return blocks


def _rows(metric: MetricFacts) -> list[tuple[str, str, str, str]]:
    rows: list[tuple[str, str, str, str]] = []
    for spelling, members in groupby(metric.exposed, lambda exposed: exposed.spelling):
        first, *others = members
        name = spelling.format(f"<{first.member}..{others[-1].member}>") if others else first.name
        if rows:
            rows.append((f"  {name}", "", first.unit.name, f"its name from {first.since}" if first.since else ""))
        else:
            rows.append((name, metric.kind, first.unit.name, metric.help))
    return rows
