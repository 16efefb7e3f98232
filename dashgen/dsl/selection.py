"""From a metric to a tree: scope, version fallbacks, unit conversion and one series per key, in one place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, product
from os.path import commonprefix
from typing import NamedTuple

from dashgen.dsl.exporter import Exporter
from dashgen.dsl.lowered import CLUSTER, Context, Lowered, either
from dashgen.dsl.metric import Exposed, Kind, MetricFacts
from dashgen.dsl.operators import passing
from dashgen.dsl.site import MetricNames, Site
from dashgen.dsl.version import Version, within
from dashgen.expr.text import literal_regex
from dashgen.expr.tree import (
    Aggregate,
    Binary,
    Call,
    Expr,
    Matcher,
    Selector,
    Subquery,
    children,
    label_replace,
    on,
    union,
)

RATE_WINDOW = "rate window"  # Grafana's own on dashboards, five minutes in rules
SPELLING = "spelling"  # as a key label, it keeps the versions of a name apart
_NARROWING = ("node", "pod")  # picking one of these is worth a longer query that does not read the whole fleet
_WORTH_A_STEM = 16  # characters that writing the start of several names once must save
UNSCALED = ("count_over_time", "present_over_time", "changes", "resets")


@dataclass(frozen=True)
class Selection:
    metric: MetricFacts
    matchers: tuple[Matcher, ...] = ()
    function: str = ""
    window: str = ""
    offset: str = ""
    condition: str = ""  # a comparison that drops series before they are grouped
    fallbacks: tuple["Selection", ...] = ()  # only their metrics and matchers count
    paired: tuple[str, MetricFacts] | None = None  # an operator, and a metric whose series have the same labels


class _Stored(NamedTuple):
    """How one spelling stores a neutral label."""

    labels: tuple[str, ...]
    present: bool
    overriding: bool = False  # a series may have several of them, and then only the last counts


def _stored(exporter: Exporter, own: Sequence[str], name: str, site: Site) -> _Stored:
    if name == CLUSTER:
        return _Stored((site.cluster_label,), True)
    settings = site.catalog(exporter.name)
    return _stored_at(exporter, tuple(own), name, settings.node_label, settings.version, settings.label_scheme)


@lru_cache(maxsize=4096)
def _stored_at(
    exporter: Exporter, own: tuple[str, ...], name: str, node_label: str, version: Version | None, scheme: str
) -> _Stored:
    label = exporter.label(name)
    if label is None:
        return _Stored((name,), name in own)
    sources = [s for s in label.sources if label.from_target or s.name.removeprefix("exported_") in own]
    if name == "node" and node_label:
        return _Stored((node_label,), bool(sources))
    if not sources:
        return _Stored((name,), False)
    sources = [s for s in sources if within(version, s.since, s.until)] or sources
    if scheme:
        sources = [s for s in sources if s.scheme in ("", scheme)] or sources
    return _Stored(tuple(s.name for s in sources), True, len(sources) > 1 and not label.exclusive)


def stored_labels(metric: MetricFacts, name: str, site: Site) -> tuple[str, ...]:
    """Every stored label that may hold a neutral one, over the spellings that the site uses."""
    found = (_stored(metric.exporter, exposed.labels, name, site).labels for exposed in spellings(metric, site))
    return tuple(dict.fromkeys(label for labels in found for label in labels))


def has_label(metric: MetricFacts, name: str, site: Site) -> bool:
    return any(_stored(metric.exporter, exposed.labels, name, site).present for exposed in spellings(metric, site))


def spellings(metric: MetricFacts, site: Site) -> tuple[Exposed, ...]:
    """A metric that the pinned version lacks keeps all its names, and finds nothing."""
    settings = site.catalog(metric.exporter.name)
    return _spellings(metric, settings.version, settings.metric_names)


@lru_cache(maxsize=4096)
def _spellings(metric: MetricFacts, version: Version | None, names: MetricNames) -> tuple[Exposed, ...]:
    served = metric.served_by(version) or metric.exposed
    by_name = {_name_in(names, metric, exposed): exposed for exposed in served}  # a name may have come back
    return tuple(exposed if name == exposed.name else replace(exposed, name=name) for name, exposed in by_name.items())


def stored_name(metric: MetricFacts, exposed: Exposed, site: Site) -> str:
    return _name_in(site.catalog(metric.exporter.name).metric_names, metric, exposed)


def _name_in(names: MetricNames, metric: MetricFacts, exposed: Exposed) -> str:
    return exposed.name if metric.kind == Kind.LABEL else names.stored(exposed.name, metric.kind == Kind.COUNTER)


def scope(
    exporter: Exporter, own: Sequence[str], context: Context, asked: Sequence[Matcher] = ()
) -> tuple[list[Matcher], list[Matcher]]:
    """The matchers for a selector, and the filters that must wait until their label has been worked out."""
    early, late = list(context.site.catalog(exporter.name).selector), []
    for index, matcher in enumerate((*asked, *context.filters)):
        stored = _stored(exporter, own, matcher.label, context.site)
        if index >= len(asked) and not stored.present:  # a variable narrows only what has its label
            continue
        if len(stored.labels) == 1:
            early.append(Matcher(stored.labels[0], matcher.op, matcher.value))
            continue
        regex = matcher.value if "~" in matcher.op else literal_regex(matcher.value)
        op = "!~" if "!" in matcher.op else "=~"
        if stored.overriding:
            late.append(Matcher(matcher.label, op, regex))
        else:  # a series has just one of these labels, so the others must be allowed to be empty
            early += [Matcher(label, op, f"{regex}|" if op == "=~" else regex) for label in stored.labels]
    return early, late


def lower_selection(
    selection: Selection, key: Sequence[str], wanted: Sequence[str], merge: str, context: Context
) -> Lowered:
    request = (selection, tuple(key), tuple(wanted), merge, context.use)
    if (lowered := context.cache.get(request)) is None:
        lowered = context.cache[request] = _lower(selection, key, wanted, merge, context)
    return lowered


def _lower(selection: Selection, key: Sequence[str], wanted: Sequence[str], merge: str, context: Context) -> Lowered:
    names = [name for name in dict.fromkeys((CLUSTER, *key, *wanted, *context.kept)) if name != SPELLING]
    reads = [selection, *(replace(selection, metric=f.metric, matchers=f.matchers) for f in selection.fallbacks)]
    branches = [
        _branch(each, list(members), key, names, merge, context)
        for each in reads
        for _, members in groupby(spellings(each.metric, context.site), lambda exposed: exposed.spelling)
    ]
    first = branches[0]
    if SPELLING in key:
        return either([branch.settled(names, merge).marked(SPELLING, str(i)) for i, branch in enumerate(branches)], key)
    if all(
        (b.lowered.stored_as, b.unsettled, b.late) == (first.lowered.stored_as, first.unsettled, first.late)
        for b in branches
    ):
        each = [branch.lowered for branch in branches]
        alike = merge == "group" or (merge == "max" and context.ranged and not selection.fallbacks)
        if alike and not context.site.exact_names and (one := _one_selector(each, merge)):
            together = one
        elif context.ranged or merge not in ("max", "min", "group"):
            together = either(each, [*key, *(matcher.label for matcher in first.late)])
        else:
            together = _grouped_once(each, merge)
        return first._replace(lowered=together).settled(names, merge)
    return either([branch.settled(names, merge) for branch in branches], key)


def _one_selector(branches: Sequence[Lowered], merge: str) -> Lowered | None:
    """`max by ({__name__=~"a|b"})`, if only the names differ. It spares each `or` its copy of every series."""
    first = branches[0]
    reads = [each.expr.operand if isinstance(each.expr, Aggregate) else None for each in branches]
    plain = [read for read in reads if isinstance(read, Selector)]
    if not 1 < len(plain) == len(reads) or len({each.scale for each in branches}) > 1:
        return None
    if len({(read.matchers, read.offset) for read in plain}) > 1:
        return None
    selector = any_name(tuple(read.names[0] for read in plain), plain[0].matchers, plain[0].offset)
    return first.with_expr(selector).grouped(merge, first.stored_as)


def any_name(names: tuple[str, ...], matchers: Sequence[Matcher], offset: str = "") -> Selector:
    """One selector for all the names. A search of the output finds only those that are spelt out in full."""
    if len(names) == 1:
        return Selector(names, tuple(matchers), "", offset)
    stem = "".join(commonprefix(names).rpartition("_")[:2])  # noqa: RUF071 (these are no paths)
    stem = stem if len(stem) * (len(names) - 1) > _WORTH_A_STEM else ""
    endings = "|".join(name.removeprefix(stem) for name in names)
    return Selector(
        names, (Matcher("__name__", "=~", f"{stem}({endings})" if stem else endings), *matchers), "", offset
    )


def _grouped_once(branches: Sequence[Lowered], merge: str) -> Lowered:
    """`max by (a or b)`, which is half as long as `max by (a) or max by (b)` but costs more at each step of a graph."""
    first = branches[0]
    reads = [each.with_expr(children(each.expr)[0]).at_scale(first.scale).expr for each in branches]
    return first.with_expr(union(*reads)).grouped(merge, first.stored_as)


class _Branch(NamedTuple):
    """One spelling, grouped by its stored labels."""

    lowered: Lowered
    unsettled: tuple[str, ...]  # labels that must be worked out before the series can be told apart
    late: tuple[Matcher, ...]

    def settled(self, names: Sequence[str], merge: str) -> Lowered:
        # After `group` every value is 1, and the simplifier can do more with `max`.
        lowered = self.lowered.relabelled(self.unsettled, "max" if merge == "group" else merge)
        for matcher in self.late:
            lowered = lowered.filtered(matcher)
        return lowered if set(lowered.stored_as) == set(names) else lowered.grouped(merge, names)


def _partner(member: Exposed, metric: MetricFacts, other: MetricFacts, site: Site) -> Exposed:
    """The other metric in the same spelling as `member`, under its stored name."""
    stored = [replace(own, name=stored_name(metric, own, site)) for own in metric.exposed]
    partner = other.exposed[stored.index(member)]
    return replace(partner, name=stored_name(other, partner, site))


def _branch(
    selection: Selection, members: list[Exposed], key: Sequence[str], names: list[str], merge: str, context: Context
) -> _Branch:
    metric, own = selection.metric, members[0].labels
    early, late = scope(metric.exporter, own, context, selection.matchers)
    cases: list[list[Matcher]] = [[]]
    if narrowing := next((m for m in late if m.label in _NARROWING and m.op == "=~"), None):
        late.remove(narrowing)
        cases = _by_source(narrowing, _stored(metric.exporter, own, narrowing.label, context.site).labels)
    limit = _limit_after_merging(selection, members[0], key, merge) if context.ranged else ""
    reads: list[Expr] = []
    for member, case in product(members, cases):
        if limit:
            reads.append(Selector((member.name,), (*early, *case), "", selection.offset))
            continue
        read = passing(_sampled(selection, member, (*early, *case), context), selection.condition)
        if selection.paired:
            op, other = selection.paired
            partner = _partner(member, metric, other, context.site)
            if op == "unless":
                # Pairing by the device is far quicker than by all labels.
                same = on(context.site.cluster_label, *metric.exporter.device_key, *metric.exporter.part_key)
                read = Binary(op, read, Selector((partner.name,), (*early, *case), "", selection.offset), same)
            else:
                sampled = _sampled(replace(selection, metric=other), partner, (*early, *case), context)
                read = Binary(op, read, passing(sampled, "> 0"))
        reads.append(label_replace(read, metric.family.label, member.member) if metric.family else read)
    expr = union(*reads)
    if metric.only_with:
        expr = _gated(expr, metric.only_with, selection, context)

    grouping = dict.fromkeys((*names, *(matcher.label for matcher in late)))
    stored = {name: _stored(metric.exporter, own, name, context.site) for name in grouping}
    lowered = Lowered(
        expr,
        {name: form.labels for name, form in stored.items()},
        scale=1
        if selection.function in UNSCALED or merge in ("group", "count")
        else members[0].unit.factor / metric.unit.factor,
        reads_past=bool(selection.function or selection.offset),
    ).grouped(merge, grouping)
    lowered = lowered.with_expr(passing(lowered.expr, limit))
    unsettled = (name for name, form in stored.items() if form.overriding or (name in key and len(form.labels) > 1))
    return _Branch(lowered, tuple(unsettled), tuple(late))


def _limit_after_merging(selection: Selection, exposed: Exposed, key: Sequence[str], merge: str) -> str:
    """The valid range, where only copies of one reading are merged. Checking it afterwards makes a graph quicker."""
    metric, exporter = selection.metric, selection.metric.exporter
    whole = {Matcher(label, "=", "") for label in exporter.part_key}
    copies = whole and whole == set(selection.matchers) and tuple(key) == exporter.device_key and merge == "max"
    plain = not (selection.function or selection.condition or selection.paired or metric.family)
    return (exposed.valid or metric.valid) if copies and plain else ""


def _by_source(matcher: Matcher, sources: Sequence[str]) -> list[list[Matcher]]:
    """A filter on a label whose last source wins, as one list of matchers for each source that may be the winner."""
    return [
        [matcher._replace(label=source), *(Matcher(later, "=", "") for later in sources[index + 1 :])]
        + ([Matcher(source, "!=", "")] if index else [])
        for index, source in enumerate(sources)
    ]


def _sampled(selection: Selection, exposed: Exposed, matchers: tuple[Matcher, ...], context: Context) -> Expr:
    name, valid = exposed.name, exposed.valid or selection.metric.valid
    window, offset = selection.window, selection.offset
    if not selection.function:
        return passing(Selector((name,), matchers, "", offset), valid)
    if window == RATE_WINDOW:
        window = "5m" if context.in_rule else "$__rate_interval"
    # A sentinel must go before the function sees it: inside a counter it looks like a reset and a jump.
    if valid:
        return Call(selection.function, (Subquery(passing(Selector((name,), matchers), valid), window, "1m", offset),))
    return Call(selection.function, (Selector((name,), matchers, window, offset),))


def _gated(expr: Expr, marker: MetricFacts, gated: Selection, context: Context) -> Expr:
    site = context.site
    node = marker.exporter.label("node")
    per_target = (CLUSTER, "node") if node and node.from_target else (CLUSTER,)
    narrowing = replace(context, filters=tuple(matcher for matcher in context.filters if matcher.label in per_target))
    matchers, _ = scope(marker.exporter, marker.exposed[0].labels, narrowing)
    # What was read over a window counts if the marker was there during it, though the target may have gone since.
    seen = Selection(marker, (), "present_over_time" if gated.window else "", gated.window, gated.offset)
    markers = [_sampled(seen, exposed, tuple(matchers), context) for exposed in spellings(marker, site)]
    return Binary("and", expr, union(*markers), on(site.cluster_label, "job", "instance"))


def label_values_selector(selection: Selection, context: Context) -> Selector | None:
    """One selector for every spelling, as Grafana's label_values() takes, or None if there is no such selector."""
    metric = selection.metric
    exposed = spellings(metric, context.site)
    scopes = [scope(metric.exporter, e.labels, context, selection.matchers) for e in exposed]
    early, late = scopes[0]
    if late or metric.only_with or any(other != scopes[0] for other in scopes):
        return None
    names = tuple(each.name for each in exposed)
    return None if context.site.exact_names and len(names) > 1 else any_name(names, early)
