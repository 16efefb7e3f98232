"""From a metric to text: scope, version fallbacks, unit conversion and one series per key, in one place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product

from dashgen.dsl.exporter import Exporter
from dashgen.dsl.metric import Exposed, MetricFacts
from dashgen.dsl.printed import CLUSTER, Binding, Context, Printed, either
from dashgen.dsl.site import Matcher, Site
from dashgen.dsl.text import label_replace, literal_regex, selector
from dashgen.dsl.version import within

RATE_WINDOW = "rate window"  # Grafana's own on dashboards, five minutes in rules
SPELLING = "spelling"  # as a key label, it keeps the versions of a name apart
_NARROWING = ("node", "pod")  # picking one of these is worth a longer query that does not read the whole fleet
_UNSCALED = ("count_over_time", "present_over_time", "changes", "resets")


@dataclass(frozen=True)
class Selection:
    metric: MetricFacts
    matchers: tuple[Matcher, ...] = ()
    function: str = ""
    window: str = ""
    offset: str = ""
    condition: str = ""  # a comparison that drops series before they are grouped


@dataclass(frozen=True)
class _Stored:
    """How one spelling stores a neutral label."""

    labels: tuple[str, ...]
    present: bool
    overriding: bool = False  # a series may have several of them, and then only the last counts


def _stored(exporter: Exporter, own: Sequence[str], name: str, site: Site) -> _Stored:
    if name == CLUSTER:
        return _Stored((site.cluster_label,), True)
    label, settings = exporter.label(name), site.catalog(exporter.name)
    if label is None:
        return _Stored((name,), name in own)
    sources = [s for s in label.sources if label.from_target or s.name.removeprefix("exported_") in own]
    if name == "node" and settings.node_label:
        return _Stored((settings.node_label,), bool(sources))
    if not sources:
        return _Stored((name,), False)
    sources = [s for s in sources if within(settings.version, s.since, s.until)] or sources
    if settings.label_scheme:
        sources = [s for s in sources if s.scheme in ("", settings.label_scheme)] or sources
    return _Stored(tuple(s.name for s in sources), True, len(sources) > 1 and not label.exclusive)


def stored_labels(metric: MetricFacts, name: str, site: Site) -> tuple[str, ...]:
    """Every stored label that may hold a neutral one, over the spellings that the site uses."""
    found = (_stored(metric.exporter, exposed.labels, name, site).labels for exposed in spellings(metric, site))
    return tuple(dict.fromkeys(label for labels in found for label in labels))


def spellings(metric: MetricFacts, site: Site) -> tuple[Exposed, ...]:
    """A metric that the pinned version lacks keeps all its names, and finds nothing."""
    served = metric.served_by(site.catalog(metric.exporter.name).version) or metric.exposed
    return tuple({exposed.name: exposed for exposed in served}.values())  # a name may have come back after a gap


def scope(
    exporter: Exporter, own: Sequence[str], context: Context, asked: Iterable[Matcher] = ()
) -> tuple[list[Matcher], list[Matcher]]:
    """The matchers for a selector, and the filters that must wait until their label has been worked out."""
    early, late = list(context.site.catalog(exporter.name).selector), []
    filters = [m for m in context.filters if _stored(exporter, own, m.label, context.site).present]
    for matcher in (*asked, *filters):
        stored = _stored(exporter, own, matcher.label, context.site)
        if len(stored.labels) == 1:
            early.append(matcher._replace(label=stored.labels[0]))
            continue
        regex = matcher.value if "~" in matcher.op else literal_regex(matcher.value)
        op = "!~" if "!" in matcher.op else "=~"
        if stored.overriding:
            late.append(Matcher(matcher.label, op, regex))
        else:  # a series has just one of these labels, so the others must be allowed to be empty
            early += [Matcher(label, op, f"{regex}|" if op == "=~" else regex) for label in stored.labels]
    return early, late


def print_selection(
    selection: Selection, key: Sequence[str], wanted: Sequence[str], merge: str, context: Context
) -> Printed:
    request = (selection, *map(tuple, (key, wanted)), merge, context.in_rule, context.filters, context.kept)
    if request not in context.printed:
        context.printed[request] = _print(selection, key, wanted, merge, context)
    return context.printed[request]


def _print(selection: Selection, key: Sequence[str], wanted: Sequence[str], merge: str, context: Context) -> Printed:
    names = [name for name in dict.fromkeys((CLUSTER, *key, *wanted, *context.kept)) if name != SPELLING]
    versions = groupby(spellings(selection.metric, context.site), lambda exposed: exposed.spelling)
    branches = [_branch(selection, list(members), key, names, merge, context) for _, members in versions]
    first = branches[0]
    if SPELLING in key:
        return either([branch.settled(names, merge).marked(SPELLING, str(i)) for i, branch in enumerate(branches)], key)
    if all(
        (b.printed.carriers, b.unsettled, b.late) == (first.printed.carriers, first.unsettled, first.late)
        for b in branches
    ):
        together = either([branch.printed for branch in branches], [*key, *(matcher.label for matcher in first.late)])
        return replace(first, printed=together).settled(names, merge)
    return either([branch.settled(names, merge) for branch in branches], key)


@dataclass(frozen=True)
class _Branch:
    """One spelling, grouped by its stored labels."""

    printed: Printed
    unsettled: tuple[str, ...]  # labels that must be worked out before the series can be told apart
    late: tuple[Matcher, ...]

    def settled(self, names: Sequence[str], merge: str) -> Printed:
        printed = self.printed.relabelled(self.unsettled, merge)
        for matcher in self.late:
            printed = printed.filtered(matcher)
        return printed if set(printed.carriers) == set(names) else printed.grouped(merge, names)


def _branch(
    selection: Selection, members: list[Exposed], key: Sequence[str], names: list[str], merge: str, context: Context
) -> _Branch:
    metric, own = selection.metric, members[0].labels
    early, late = scope(metric.exporter, own, context, selection.matchers)
    cases: list[list[Matcher]] = [[]]
    if narrowing := next((m for m in late if m.label in _NARROWING and m.op == "=~"), None):
        late.remove(narrowing)
        cases = _by_source(narrowing, _stored(metric.exporter, own, narrowing.label, context.site).labels)
    texts = []
    for member, case in product(members, cases):
        text = f"{_sampled(selection, selector(member.name, [*early, *case]), context)} {selection.condition}".rstrip()
        texts.append(label_replace(text, metric.family.label, member.member) if metric.family else text)
    text = " or ".join(texts)
    if metric.only_with:
        text = _gated(f"({text})" if len(texts) > 1 else text, metric.only_with, selection, context)

    grouping = dict.fromkeys((*names, *(matcher.label for matcher in late)))
    stored = {name: _stored(metric.exporter, own, name, context.site) for name in grouping}
    printed = Printed(
        text,
        {name: form.labels for name, form in stored.items()},
        Binding.OR,
        scale=1
        if selection.function in _UNSCALED or merge in ("group", "count")
        else members[0].unit.factor / metric.unit.factor,
        historic=bool(selection.function or selection.offset),
    ).grouped(merge, grouping)
    unsettled = (name for name, form in stored.items() if form.overriding or (name in key and len(form.labels) > 1))
    return _Branch(printed._replace(ungrouped=text), tuple(unsettled), tuple(late))


def _by_source(matcher: Matcher, sources: Sequence[str]) -> list[list[Matcher]]:
    """A filter on a label whose last source wins, as one list of matchers for each source that may be the winner."""
    return [
        [matcher._replace(label=source), *(Matcher(later, "=", "") for later in sources[index + 1 :])]
        + ([Matcher(source, "!=", "")] if index else [])
        for index, source in enumerate(sources)
    ]


def _sampled(selection: Selection, text: str, context: Context) -> str:
    valid = selection.metric.valid
    offset = f" offset {selection.offset}" if selection.offset else ""
    if not selection.function:
        return f"{text}{offset} {valid}".rstrip()
    window = selection.window
    if window == RATE_WINDOW:
        window = "5m" if context.in_rule else "$__rate_interval"
    # A sentinel must go before the function sees it: inside a counter it looks like a reset and a jump.
    samples = f"({text} {valid})[{window}:1m]" if valid else f"{text}[{window}]"
    return f"{selection.function}({samples}{offset})"


def _gated(text: str, marker: MetricFacts, gated: Selection, context: Context) -> str:
    site = context.site
    node = marker.exporter.label("node")
    per_target = (CLUSTER, "node") if node and node.from_target else (CLUSTER,)
    narrowing = replace(context, filters=tuple(matcher for matcher in context.filters if matcher.label in per_target))
    matchers, _ = scope(marker.exporter, marker.exposed[0].labels, narrowing)
    # What was read over a window counts if the marker was there during it, though the target may have gone since.
    seen = Selection(marker, (), "present_over_time" if gated.function else "", gated.window, gated.offset)
    markers = [_sampled(seen, selector(exposed.name, matchers), context) for exposed in spellings(marker, site)]
    either_marker = markers[0] if len(markers) == 1 else f"({' or '.join(markers)})"
    return f"{text} and on ({site.cluster_label}, job, instance) {either_marker}"


def label_values_selector(selection: Selection, context: Context) -> str | None:
    """One selector for every spelling, as Grafana's label_values() takes, or None if there is no such selector."""
    metric = selection.metric
    exposed = spellings(metric, context.site)
    scopes = [scope(metric.exporter, e.labels, context, selection.matchers) for e in exposed]
    early, late = scopes[0]
    if late or metric.only_with or any(other != scopes[0] for other in scopes):
        return None
    if len(exposed) == 1:
        return selector(exposed[0].name, early)
    return selector("", [Matcher("__name__", "=~", "|".join(e.name for e in exposed)), *early])
