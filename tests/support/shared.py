"""Upstream captures, schemas and tools that live beside the checkout and are never copied into it."""

import csv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
ABSENT = "../shared is absent: it holds other projects' files, which this repository may not copy"


def shared_path(*parts):
    if not SHARED.is_dir():
        pytest.skip(ABSENT)
    return SHARED.joinpath(*parts)


def reference_table(exporter):
    """The rows of an exporter's table of metrics, by name."""
    with shared_path("reference", f"{exporter}.tsv").open(encoding="utf-8", newline="") as table:
        return {row["name"]: row for row in csv.DictReader(table, delimiter="\t")}
