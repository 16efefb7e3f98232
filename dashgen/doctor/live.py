"""An inventory from a live server.

The server sums series up by target before it answers. The number of requests is bounded by the size of the
catalogs, whatever the size of the fleet.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from dashgen.doctor.client import Client, Refused
from dashgen.doctor.inventory import MAX_UNKNOWN_NAMES, VALUES_KEPT, Inventory
from dashgen.doctor.plan import ReadPlan, SiteCatalog
from dashgen.dsl.exporter import WORKLOAD_LABELS
from dashgen.dsl.site import Matcher
from dashgen.expr.text import literal_regex, matcher_list

HISTORY = 3600  # seconds in which names and scrape intervals are looked for
ROWS_IN_REPLY = 50_000  # requests are sized to stay near this
FEWEST_NAMES, MOST_NAMES = 4, 40  # in one request
JOBS_TIMED = 50
_NAME = "dashgen_name"
_PLAIN_NAME = re.compile(r"[a-zA-Z_:][\w:]*", re.ASCII)


def read_server(client: Client, plan: ReadPlan, at: float | None = None) -> Inventory:
    """`at` is the moment to look at; by default the server's present."""
    inventory = Inventory(plan, client.url, live=True)
    if at is None:
        clock: list[float] = []
        client.query("vector(time())", None, lambda _, numbers: clock.extend(numbers))
        at = clock[0] if clock else None
    window = {} if at is None else {"start": at - HISTORY, "end": at}
    listed = client.get("label/__name__/values", **window) or []
    if not isinstance(listed, list):
        raise Refused(f"{client.url} did not list its metric names: check that it serves Prometheus's API")
    if not listed:
        raise Refused(f"{client.url} has no series at all in the last hour: check its targets, --tenant and --time")
    names = [name for name in listed if isinstance(name, str) and _PLAIN_NAME.fullmatch(name)]
    inventory.foreign = set(plan.foreign.intersection(names))

    reader = _ServerReader(client, inventory, at)
    reader.read_down()
    for site_catalog in plan.site_catalogs:
        owned = [name for name in names if plan.owner(name) is site_catalog]
        known = [name for name in owned if name in plan.known]
        if any(not site_catalog.metrics[name].only_with for name in known):
            others = sorted(set(owned) - set(known), key=lambda name: (name not in plan.lookalikes, name))
            reader.read(site_catalog, known, others[:MAX_UNKNOWN_NAMES])
    inventory.warnings = list(client.warnings)
    return inventory


def clusters_having(client: Client, names: Sequence[str], cluster_label: str, at: float | None) -> dict[str, set[str]]:
    """For each name, the clusters in which it has a present series."""
    clusters: dict[str, set[str]] = {name: set() for name in names}

    def add(labels: dict[str, str], _: object) -> None:
        clusters.get(labels.get(_NAME, ""), set()).add(labels.get(cluster_label, ""))

    for start in range(0, len(names), MOST_NAMES):
        counts = (_named(name, _count([cluster_label], name)) for name in names[start : start + MOST_NAMES])
        client.query(" or ".join(counts), at, add)
    return clusters


class _ServerReader:
    def __init__(self, client: Client, inventory: Inventory, at: float | None) -> None:
        self._client, self._inventory, self._at = client, inventory, at
        self._plan = inventory.plan
        self._target = (self._plan.site.cluster_label, "job", "instance")

    def read(self, site_catalog: SiteCatalog, known: Sequence[str], others: Sequence[str]) -> None:
        targets = self._inventory.targets[site_catalog]
        relevant = [name for name in known if name in site_catalog.markers]
        relevant = relevant or [name for name in known if not site_catalog.metrics[name].only_with][:FEWEST_NAMES]
        self._add(site_catalog, [self._outline(name, site_catalog) for name in relevant])
        if not targets:
            self._inventory.stale.add(site_catalog)
            self._add(site_catalog, [self._outline(name, site_catalog) for name in relevant])
            if not targets:
                self._inventory.stale.remove(site_catalog)
                return

        detailed = _detailed(site_catalog, known, self._plan)
        for name in detailed:
            self._add(site_catalog, self._details(name, site_catalog))
        rest = [name for name in (*known, *others) if name not in detailed]
        size = max(FEWEST_NAMES, min(MOST_NAMES, ROWS_IN_REPLY // len(targets)))
        for start in range(0, len(rest), size):
            self._add(site_catalog, [self._outline(name, site_catalog) for name in rest[start : start + size]])
        self._read_patchy(site_catalog, [name for name in known if name in site_catalog.on_every_device])
        self._read_scrapes(site_catalog, relevant)

    def read_down(self) -> None:
        down, address = self._inventory.down, self._inventory.address
        self._client.query(_count(self._target, "up == 0"), self._at, lambda labels, _: down.add(address(labels)))

    def _add(self, site_catalog: SiteCatalog, queries: Sequence[str]) -> None:
        """Skips dead targets: some of their series linger after others end, which looks like missing metrics."""
        inventory = self._inventory

        def add(labels: dict[str, str], _: object) -> None:
            if site_catalog in inventory.stale or inventory.address(labels) not in inventory.down:
                inventory.add(labels.get(_NAME, ""), labels)

        self._client.query(" or ".join(queries), self._at, add)

    def _recent(self, series: str, site_catalog: SiteCatalog) -> str:
        return f"last_over_time({series}[{HISTORY}s])" if site_catalog in self._inventory.stale else series

    def _outline(self, name: str, site_catalog: SiteCatalog, more: Iterable[str] = ()) -> str:
        """Names are spelt out, because some services refuse a regex on __name__."""
        labels = (*self._target, *(matcher.label for matcher in self._plan.matchers.get(name, ())), *more)
        series = self._recent(name, site_catalog) + (" != 0" if name in self._plan.zero_is_absent else "")
        return _named(name, _count(labels, series))

    def _details(self, name: str, site_catalog: SiteCatalog) -> list[str]:
        """Devices, parts and workloads are asked for apart, or the reply would hold their product."""
        parts, workloads = site_catalog.catalog.exporter.part_key, site_catalog.workload_labels
        of_devices = [label for label in site_catalog.labels if label not in (*parts, *workloads)]
        of_parts, of_workloads = (
            f"topk by ({', '.join(self._target)}) ({VALUES_KEPT}, {self._outline(name, site_catalog, labels)})"
            for labels in (parts, workloads)
        )
        return [self._outline(name, site_catalog, of_devices), of_workloads, *([of_parts] if parts else [])]

    def _read_patchy(self, site_catalog: SiteCatalog, names: Sequence[str]) -> None:
        """The server compares each name's devices with the markers', and answers only where they are fewer."""
        inventory, target_labels = self._inventory, ", ".join(self._target)

        def devices(names: Iterable[str]) -> str:
            key = (*self._target, *site_catalog.device_labels)
            return " or ".join(_named(name, _count(self._target, _count(key, name))) for name in names)

        def add(labels: dict[str, str], _: object) -> None:
            if target := inventory.targets[site_catalog].get(inventory.address(labels)):
                target.patchy |= {labels.get(_NAME, "")}

        listed = devices(name for name in names if name in site_catalog.markers)
        asked = [name for name in names if name in self._plan.asked] if listed else []
        for start in range(0, len(asked), MOST_NAMES):
            having = devices(asked[start : start + MOST_NAMES])
            fewer = f"({having}) < on ({target_labels}) group_left () max by ({target_labels}) ({listed})"
            self._client.query(fewer, self._at, add)

    def _read_scrapes(self, site_catalog: SiteCatalog, names: Sequence[str]) -> None:
        inventory, found = self._inventory, self._inventory.targets[site_catalog]
        fresh = found.keys() - inventory.scrapes.keys()  # one target may serve two catalogs

        def add_scrape(labels: dict[str, str], count: list[float]) -> None:
            if inventory.address(labels) in fresh:
                inventory.add_scrape(labels, 2 if count[0] > 1 else 1)

        def add_interval(labels: dict[str, str], times: list[float]) -> None:
            if len(times) > 1 and (address := inventory.address(labels)) in found:
                inventory.intervals[address] = median(later - earlier for earlier, later in pairwise(times))

        serving = " or ".join(_count(self._target, self._recent(name, site_catalog)) for name in names)
        ours = f"{self._recent('up', site_catalog)} and on ({', '.join(self._target)}) ({serving})"
        self._client.query(_count((*self._target, *WORKLOAD_LABELS), ours), self._at, add_scrape)
        one_a_job = list({(address.cluster, address.job): address for address in found}.values())[:JOBS_TIMED]
        timed = (
            Matcher("job", "=~", literal_regex(*{address.job: None for address in one_a_job})),
            Matcher("instance", "=~", literal_regex(*(address.instance for address in one_a_job))),
        )
        self._client.query(f"up{{{matcher_list(timed)}}}[{HISTORY}s]", self._at, add_interval)


def _named(name: str, query: str) -> str:
    return f'label_replace({query}, "{_NAME}", "{name}", "", "")'


def _count(labels: Iterable[str], series: str) -> str:
    return f"count by ({', '.join(dict.fromkeys(labels))}) ({series})"


def _detailed(site_catalog: SiteCatalog, present: Sequence[str], plan: ReadPlan) -> list[str]:
    """The names whose labels are read: markers, filtered ones, and one for each other set of labels."""
    chosen: dict[tuple[object, ...], str] = {}
    for name in sorted(
        present, key=lambda name: (name not in site_catalog.markers, bool(site_catalog.metrics[name].absent_when))
    ):
        labels = site_catalog.served[name].labels
        chosen.setdefault(tuple(label for label in site_catalog.labels if label in labels), name)
    return [
        name for name in present if name in site_catalog.markers or name in chosen.values() or name in plan.filtered
    ]
