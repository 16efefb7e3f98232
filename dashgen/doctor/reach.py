"""Whether a query can return anything, by following its structure over each cohort."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache, reduce

from dashgen.doctor.exporters import Cohort, FoundExporter
from dashgen.doctor.fallbacks import OR_ELSE
from dashgen.doctor.gaps import Availability, Cause, Gap, absence, examine
from dashgen.doctor.inventory import Inventory
from dashgen.doctor.queries import AlertOrPanel, Need, NodeInContext, Reading
from dashgen.dsl.metric import Kind
from dashgen.dsl.scrape_target import ScrapeTarget
from dashgen.expr.tree import Binary, Call, LabelFilter, Matching, Number, Selector, Subquery, Text, walk

_OWN_SERIES = ("ALERTS", "ALERTS_FOR_STATE")
_NOT_WORTH_A_BRANCH = (Cause.NOT_IN_VERSION, Cause.NO_EXPORTER)  # where another branch does the job
_NO_UP = Gap(Cause.NO_SERIES, "", detail="up")  # has a finding of its own, so it counts only where nothing else works


class Status(StrEnum):
    LIVE = "live"
    QUIET = "quiet"
    PARTIAL = "partial"
    BLIND = "blind"
    UNCONFIRMED = "unconfirmed"
    NO_HARDWARE = "no-hardware"
    OTHER_SOURCE = "other-source"
    NO_EXPORTER = "no-exporter"


@dataclass(frozen=True)
class Verdict:
    item: AlertOrPanel
    status: Status
    gaps: frozenset[Gap]
    fatal: frozenset[Gap]  # those that leave a whole query with nothing, on some targets or on all


@dataclass(frozen=True, slots=True)
class _Outcome:
    state: Availability = Availability.LIVE
    gaps: frozenset[Gap] = frozenset()
    here: bool = False  # it reads the cohort under examination
    elsewhere: bool = False  # it reads other exporters
    selective: bool = False  # it may be empty although its data is there, so a later `or` branch is no mere fallback
    filler: bool = False  # a constant that stands in for "none"


class Reach:
    def __init__(self, inventory: Inventory, found: Sequence[FoundExporter]) -> None:
        self.where: dict[Gap, dict[Cohort, None]] = defaultdict(dict)
        self._inventory = inventory
        self._found = {each.site_catalog: each for each in found}
        self._leaves: dict[tuple[Need, frozenset[str], Cohort | None], _Outcome] = {}

    def verdict(self, item: AlertOrPanel) -> Verdict:
        outcomes = [outcome for reading in self._needed(item) for outcome in self._by_cohort(reading).values()]
        gaps = frozenset(gap for outcome in outcomes for gap in outcome.gaps)
        best = max(outcome.state for outcome in outcomes)
        blinding = [gap for gap in gaps if gap.cause.state == Availability.BLIND]
        if best < Availability.QUIET and any(gap.cause == Cause.NO_EXPORTER and not gap.detail for gap in gaps):
            status = Status.NO_EXPORTER
        elif best >= Availability.QUIET:
            status = Status.PARTIAL if blinding else Status.LIVE if best == Availability.LIVE else Status.QUIET
        else:
            status = {Availability.UNSURE: Status.UNCONFIRMED, Availability.BLIND: Status.BLIND}.get(
                best, Status.NO_HARDWARE
            )
        if status == Status.NO_HARDWARE and any(gap.cause == Cause.OTHER_SOURCE for gap in gaps):
            status = Status.OTHER_SOURCE
        elsewhere_only = all(outcome.elsewhere and not outcome.here for outcome in outcomes)
        if elsewhere_only and not self._reads_a_found_exporter(item):
            status = Status.NO_EXPORTER  # even if absent() keeps it alive
        fatal = frozenset(gap for outcome in outcomes if outcome.state == Availability.BLIND for gap in outcome.gaps)
        return Verdict(item, status, gaps, fatal)

    def sure_to_fill(self, item: AlertOrPanel) -> list[Cohort]:
        """The cohorts whose present data gives a result, whatever its values and however short its history."""
        return [
            cohort
            for reading in item.readings
            if not any(isinstance(node, Selector | Subquery) and node.offset for node in walk(reading.expr))
            for cohort, outcome in self._by_cohort(reading).items()
            if cohort and outcome.state == Availability.LIVE and not outcome.selective and not outcome.elsewhere
        ]

    def _needed(self, item: AlertOrPanel) -> Sequence[Reading]:
        """Where a panel shows one vendor's devices, it needs no line or column for a vendor that is not run."""
        known = self._inventory.plan.known
        read = {reading: {known[name] for name in reading.names if name in known} for reading in item.readings}
        vendors = {each for site_catalogs in read.values() for each in site_catalogs if each.catalog.signals}
        absent = vendors - self._found.keys()
        if absent == vendors:
            return item.readings
        return [reading for reading in item.readings if not (read[reading] and read[reading] <= absent)]

    def _reads_a_found_exporter(self, item: AlertOrPanel) -> bool:
        known = self._inventory.plan.known
        return any(known.get(name) in self._found for reading in item.readings for name in reading.names)

    def _by_cohort(self, reading: Reading) -> dict[Cohort | None, _Outcome]:
        known = self._inventory.plan.known
        needs = list(dict.fromkeys(need for each in reading.needs.values() for need in each))
        cohorts = dict.fromkeys(c for need in needs if need.name in known for c in self._serving(need.name))
        walked: dict[tuple[_Outcome, ...], _Outcome] = {}  # most cohorts differ in nothing that one query reads

        def outcome(cohort: Cohort | None) -> _Outcome:
            leaves = tuple(self._leaf(need, reading, cohort) for need in needs)
            if leaves not in walked:
                walked[leaves] = _walk(reading, dict(zip(needs, leaves, strict=True)).__getitem__)
            return self._with_label_fields(walked[leaves], reading, cohort) if cohort else walked[leaves]

        return {cohort: each for cohort in cohorts if (each := outcome(cohort)).here} or {None: outcome(None)}

    def _serving(self, name: str) -> list[Cohort]:
        """The cohorts that ought to have this name."""
        site_catalog = self._inventory.plan.known[name]
        cohorts = self._found[site_catalog].cohorts if site_catalog in self._found else ()
        return [cohort for cohort in cohorts if cohort.should_serve(site_catalog.metrics[name])]

    def _leaf(self, need: Need, reading: Reading, cohort: Cohort | None) -> _Outcome:
        site_catalog = self._inventory.plan.known.get(need.name)
        if site_catalog is None:
            return replace(self._uncatalogued(need.name), selective=bool(need.matchers))
        metric = site_catalog.metrics[need.name]
        if cohort and (cohort.site_catalog is not site_catalog or not cohort.should_serve(metric)):
            cohort = None
        spelt = frozenset(name for name in reading.names if site_catalog.metrics.get(name) is metric)
        if (key := (need, spelt, cohort)) in self._leaves:
            return self._leaves[key]
        if cohort:
            result = examine(need, spelt, cohort, self._found[site_catalog], self._inventory.plan.site)
            outcome = replace(self._gap(result, cohort) if isinstance(result, Gap) else _Outcome(result), here=True)
            if result == Availability.LIVE and cohort.misses_devices(need.name):
                outcome = replace(
                    outcome, gaps=self._gap(Gap(Cause.SOME_DEVICES, site_catalog.name, metric), cohort).gaps
                )
        else:
            missing = _not_found(site_catalog.name, metric.target, self._found.get(site_catalog))
            served = [self._leaf(need, reading, each) for each in self._serving(need.name)] or [self._gap(missing)]
            outcome = replace(max(served, key=lambda each: each.state), here=False, elsewhere=True)
        narrowing = set(need.matchers) - {*site_catalog.settings.selector}
        if cohort and not cohort.divided:  # every device is a whole one
            narrowing = {
                matcher for matcher in narrowing if matcher.label not in site_catalog.catalog.exporter.part_key
            }
        return self._leaves.setdefault(key, replace(outcome, selective=bool(narrowing)))

    def _gap(self, gap: Gap, cohort: Cohort | None = None) -> _Outcome:
        if cohort:
            self.where[gap][cohort] = None
        return _Outcome(gap.cause.state, frozenset({gap}))

    def _uncatalogued(self, name: str) -> _Outcome:
        """Saved scrapes say nothing of series from elsewhere."""
        if name in _OWN_SERIES:
            return _Outcome(Availability.QUIET)
        if not self._inventory.live or name in self._inventory.foreign:
            return _Outcome()
        return self._gap(Gap(Cause.NO_SERIES, "", detail=name))

    def _with_label_fields(self, outcome: _Outcome, reading: Reading, cohort: Cohort) -> _Outcome:
        """A field that only adds a label leaves a column empty, not the result."""
        if outcome.state < Availability.QUIET or not outcome.here:
            return outcome
        fields = (cohort.site_catalog.metrics.get(label) for label in reading.grouped_by)
        for metric in {metric for metric in fields if metric and metric.kind == Kind.LABEL}:
            if cohort.traits.filled.isdisjoint(exposed.name for exposed in metric.exposed):
                outcome = replace(outcome, gaps=outcome.gaps | self._gap(absence(metric, cohort), cohort).gaps)
        return outcome


def _not_found(catalog: str, target: ScrapeTarget | None, found: FoundExporter | None) -> Gap:
    """It is no fault to run just one of a catalog's sources, or to leave out an optional endpoint."""
    if not target or not found:
        return Gap(Cause.NO_EXPORTER, catalog)
    if target.source and all(each.source != target.source for cohort in found.cohorts for each in cohort.endpoints):
        return Gap(Cause.OTHER_SOURCE, catalog, detail=target.source)
    return Gap(Cause.OTHER_SOURCE if target.optional else Cause.NO_EXPORTER, catalog, detail=target.name)


def _walk(reading: Reading, leaf: Callable[[Need], _Outcome]) -> _Outcome:
    done: dict[NodeInContext, _Outcome] = {}
    for step in reading.steps:
        parts = tuple(done[operand] for operand in step.operands)
        match node := step.node:
            case Selector() if reading.needs[step]:
                outcome = reduce(_either, map(leaf, reading.needs[step]))
            case Binary("or"):
                outcome = _either(*parts)
            case Call(name) if name == OR_ELSE:
                outcome = _first_of(*parts)
            case Binary("*", _, _, Matching(group="left")):  # adds labels to each series, as from an inventory
                outcome = replace(_all(parts), selective=parts[0].selective, filler=parts[0].filler)
            case Binary("unless") | LabelFilter():
                outcome = replace(parts[0], selective=True)
            case Binary("*", Number(0), _) | Binary("*", _, Number(0)):
                outcome = replace(_all(parts), filler=True)
            case Binary():
                outcome = _all(parts)
                filler = node.op in "*/" and not node.joins and any(part.filler for part in parts)
                outcome = replace(
                    outcome, filler=filler, selective=outcome.selective or node.filters or node.op == "and"
                )
            case Call("vector", (Number(),)):
                outcome = _Outcome(filler=True)
            case Call("absent" | "absent_over_time"):
                outcome = replace(parts[0], state=Availability.LIVE, gaps=frozenset(), selective=True)
            case Call("label_replace", (_, _, _, Text(""), _)):  # a constant label: no other branch has these series
                outcome = replace(parts[0], selective=True)
            case _:
                outcome = replace(_all(parts), filler=bool(parts) and parts[0].filler)
        done[step] = outcome
    return done[reading.steps[-1]]


@lru_cache(maxsize=1024)
def _all(parts: tuple[_Outcome, ...]) -> _Outcome:
    state = min((part.state for part in parts), default=Availability.LIVE)
    # Nothing is worth fixing for hardware that is not there.
    relevant = [part for part in parts if state >= Availability.BLIND or part.state == state]
    return _Outcome(
        state,
        _tidy((gap for part in relevant for gap in part.gaps), state),
        any(part.here for part in parts),
        any(part.elsewhere for part in parts),
        any(part.selective for part in parts),
    )


def _either(left: _Outcome, right: _Outcome) -> _Outcome:
    for own, other in ((left, right), (right, left)):
        if own.here and other.elsewhere and not other.here:
            return own  # another vendor's branch shows nothing of these devices
    if right.filler and not left.filler and left.state != Availability.OTHER_SPELLING:
        # A zero that stands in for data which is not collected is no sign of life.
        return replace(left, state=max(left.state, right.state)) if left.state >= Availability.QUIET else left
    best, other = (left, right) if _merit(left) >= _merit(right) else (right, left)
    if best.state == Availability.LIVE and not best.selective:
        spare: Iterable[Gap] = ()
    elif best.state >= Availability.QUIET:
        spare = (gap for gap in other.gaps if gap.cause.state == Availability.BLIND or other.state == best.state)
    else:
        spare = other.gaps if other.state >= min(best.state, Availability.BLIND) else ()
    gaps = {*best.gaps, *spare}
    if best.state > Availability.BLIND or any(gap.cause not in _NOT_WORTH_A_BRANCH for gap in gaps):
        gaps = {gap for gap in gaps if gap.cause not in _NOT_WORTH_A_BRANCH}
    if best.state > Availability.BLIND:
        gaps.discard(_NO_UP)
    here, elsewhere = left.here or right.here, left.elsewhere or right.elsewhere
    return replace(best, gaps=_tidy(gaps, best.state), here=here, elsewhere=elsewhere)


def _merit(outcome: _Outcome) -> tuple[Availability, bool]:
    """A branch that every device has makes up for one that only some have."""
    return outcome.state, all(gap.cause != Cause.SOME_DEVICES for gap in outcome.gaps)


def _first_of(first: _Outcome, fallback: _Outcome) -> _Outcome:
    """Either will do, so there is a gap only where neither is there."""
    best = max(first, fallback, key=_merit)
    return best if best.state >= Availability.QUIET else _either(first, fallback)


def _tidy(gaps: Iterable[Gap], state: Availability) -> frozenset[Gap]:
    """A gap that is normal matters only where it explains the result."""
    return frozenset(gap for gap in gaps if gap.cause.state in (Availability.BLIND, state))
