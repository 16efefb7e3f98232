"""dashgen metrics: list a catalog."""

import argparse
import json
import os
from collections.abc import Mapping, Sequence
from itertools import groupby
from types import ModuleType

from dashgen.build.extensions import modules_in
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
    metrics = [metric for catalog in catalogs for metric in catalog.metrics]
    python = _python_names(metrics)
    if args.json:
        entries = [_entry(metric, exposed, python.get(metric)) for metric in metrics for exposed in metric.exposed]
        print(json.dumps(entries, indent=2))
    else:
        print("\n\n".join(block for catalog in catalogs for block in _listing(catalog, python)))
    return 0


def _chosen(catalogs: Sequence[Catalog], name: str | None) -> Sequence[Catalog]:
    names = [catalog.name for catalog in catalogs]
    if name is None or name in names:
        return [catalog for catalog in catalogs if name in (None, catalog.name)]
    raise UsageError(f"there is no catalog {name!r}; {suggest(name, names)}")


def _python_names(metrics: Sequence[MetricFacts]) -> dict[MetricFacts, str]:
    """A metric that several modules import is named after the module that holds the most metrics."""
    modules = modules_in({os.path.dirname(metric.origin.file) for metric in metrics})
    return {metric: name for names in sorted(map(_named_in, modules), key=len) for metric, name in names.items()}


def _named_in(module: ModuleType) -> dict[MetricFacts, str]:
    names: dict[MetricFacts, str] = {}
    for name, value in vars(module).items():
        members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, tuple) else ()
        for suffix, each in (("", value), *((f"[{key!r}]", member) for key, member in members)):
            if isinstance(each, MetricFacts) and not name.startswith("_"):
                names.setdefault(each, f"{module.__name__}.{name}{suffix}")
    return names


def _entry(metric: MetricFacts, exposed: Exposed, python: str | None) -> Json:
    return {
        "catalog": metric.exporter.name,
        "name": exposed.name,
        "kind": metric.kind,
        "unit": exposed.unit.name,
        "labels": exposed.labels,
        "family": metric.name,
        "python": python,
        "group": metric.group,
        "since": exposed.since or None,
        "until": exposed.until or None,
        "optional": metric.optional,
        "hardware": metric.hardware.text,
        "help": metric.help,
        "states": metric.states,
        "source": metric.source,
    }


def _listing(catalog: Catalog, python: Mapping[MetricFacts, str]) -> list[str]:
    blocks = []
    for group in dict.fromkeys(metric.group for metric in catalog.metrics):
        metrics = [metric for metric in catalog.metrics if metric.group == group]
        rows = [
            row for metric in metrics for row in _rows(metric, python.get(metric, "").removeprefix("dashgen.metrics."))
        ]
        widths = [max(len(row[column]) for row in rows) for column in range(4)]
        lines = ["  " + "  ".join([*map(str.ljust, row, widths), row[4]]).rstrip() for row in rows]
        names = sum(len(metric.exposed) for metric in metrics)
        title = f"{catalog.name}, {group}" if group else catalog.name
        blocks.append("\n".join([f"{title}: {len(metrics)} metrics under {names} names", *lines]))
    return blocks


def _rows(metric: MetricFacts, python: str) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for spelling, members in groupby(metric.exposed, lambda exposed: exposed.spelling):
        first, *others = members
        name = spelling.format(f"<{first.member}..{others[-1].member}>") if others else first.name
        if rows:
            rows.append((f"  {name}", "", first.unit.name, "", f"its name from {first.since}" if first.since else ""))
        else:
            rows.append((name, metric.kind, first.unit.name, python, metric.help))
    return rows
