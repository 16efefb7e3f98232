"""An inventory from saved scrapes."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

from dashgen.doctor.exposition import read_samples
from dashgen.doctor.inventory import Inventory, SeenTarget
from dashgen.doctor.plan import ReadPlan
from dashgen.dsl.errors import DashgenError


def read_files(paths: Sequence[str], plan: ReadPlan) -> Inventory:
    """`-` is standard input."""
    sources = {path: "standard input" if path == "-" else path for path in paths}
    inventory = Inventory(plan, ", ".join(sources.values()) if len(sources) < 4 else f"{len(sources)} files")
    tallies: dict[SeenTarget, _DeviceTally] = defaultdict(_DeviceTally)
    for path, source in sources.items():
        with _opened(path) as stream:
            for name, labels in read_samples(stream, source, inventory.damage, plan.zero_is_absent):
                if name == "up":
                    inventory.add_scrape(labels, file=source)
                elif (target := inventory.add(name, labels, source)) and name in plan.known[name].on_every_device:
                    tallies[target].add(name, tuple(map(labels.get, plan.known[name].device_labels)))
    for target, tally in tallies.items():
        target.patchy = tally.patchy(plan)
    return inventory


class _DeviceTally:
    """Which of one target's devices have each name."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str | None, ...], int] = {}
        self._having: dict[str, int] = defaultdict(int)

    def add(self, name: str, device: tuple[str | None, ...]) -> None:
        self._having[name] |= 1 << self._numbers.setdefault(device, len(self._numbers))

    def patchy(self, plan: ReadPlan) -> frozenset[str]:
        counts = {name: devices.bit_count() for name, devices in self._having.items()}
        devices = max((count for name, count in counts.items() if name in plan.known[name].markers), default=0)
        return frozenset(name for name, count in counts.items() if count < devices and name in plan.asked)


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
