"""An inventory from saved scrapes."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

from dashgen.doctor.exposition import read_samples
from dashgen.doctor.inventory import Inventory
from dashgen.doctor.plan import ReadPlan
from dashgen.dsl.errors import DashgenError


def read_files(paths: Sequence[str], plan: ReadPlan) -> Inventory:
    """`-` is standard input."""
    sources = {path: "standard input" if path == "-" else path for path in paths}
    inventory = Inventory(plan, ", ".join(sources.values()) if len(sources) < 4 else f"{len(sources)} files")
    for path, source in sources.items():
        with _opened(path) as stream:
            for name, labels in read_samples(stream, source, inventory.damage):
                if name == "up":
                    inventory.add_scrape(labels, file=source)
                else:
                    inventory.add(name, labels, source)
    return inventory


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    if path == "-":
        yield sys.stdin.buffer
        return
    if "://" in path:  # not quoted, since it may hold a password
        raise DashgenError("--scrape takes files: use `curl -sS URL | dashgen ... --scrape -`, or --prometheus URL")
    try:
        stream = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise DashgenError(f"cannot read {path}: {error.strerror}. Give files that hold /metrics output") from None
    with stream:
        yield stream
