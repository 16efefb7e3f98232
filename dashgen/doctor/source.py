"""The two places that data comes from."""

from collections.abc import Sequence
from dataclasses import dataclass

from dashgen.doctor.client import Client
from dashgen.doctor.inventory import Inventory
from dashgen.doctor.live import read_server
from dashgen.doctor.plan import ReadPlan
from dashgen.doctor.saved import read_files


@dataclass(frozen=True)
class LiveServer:
    client: Client
    at: float | None = None  # a Unix time; None: now

    def read(self, plan: ReadPlan) -> Inventory:
        return read_server(self.client, plan, self.at)


@dataclass(frozen=True)
class SavedScrapes:
    paths: Sequence[str]

    def read(self, plan: ReadPlan) -> Inventory:
        return read_files(self.paths, plan)


DataSource = LiveServer | SavedScrapes
