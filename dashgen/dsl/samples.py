"""Readings that need the stored series itself: its name, or the time of its sample."""

from collections.abc import Callable, Sequence
from os.path import commonprefix

from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.printed import CLUSTER, Context, Printed
from dashgen.dsl.query import Labels, Query, distinct
from dashgen.dsl.selection import scope, spellings, stored_labels
from dashgen.dsl.site import Matcher
from dashgen.dsl.text import label_replace, selector
from dashgen.dsl.units import SECONDS, Unit


def by_name(label: str, *metrics: MetricFacts) -> Query:
    """Each device's values of metrics that share labels and unit, with the name in `label`. It prints one selector."""
    return _read(metrics, (label,), metrics[0].unit, lambda text: label_replace(text, label, "$1", "__name__", "(.+)"))


def sample_time(metric: MetricFacts, *more: str) -> Query:
    """When each device was last sampled, for each value of `more`.

    An exporter that sets its own timestamps gets no stale markers, and only this tells a series that has ended.
    """
    return _read((metric,), more, SECONDS, lambda text: f"timestamp({text})")


def _read(metrics: Sequence[MetricFacts], more: Labels, unit: Unit, wrap: Callable[[str], str]) -> Query:
    first, exporter = metrics[0], metrics[0].exporter
    key = (*exporter.device_key, *more)

    def printer(context: Context, wanted: Labels) -> Printed:
        exposed = [name for metric in metrics for name in spellings(metric, context.site)]
        early, late = scope(exporter, exposed[0].labels, context)
        names = distinct([CLUSTER], key, wanted, context.kept)
        grouping = distinct(names, (matcher.label for matcher in late))
        carriers = {name: stored_labels(first, name, context.site) for name in grouping}
        printed = Printed(wrap(_selector([name.name for name in exposed], early)), carriers).grouped("max", grouping)
        printed = printed.relabelled(name for name in grouping if len(carriers[name]) > 1)
        for matcher in late:
            printed = printed.filtered(matcher)
        return printed if grouping == names else printed.grouped("max", names)

    carry = tuple(name for name in exporter.device_labels if name not in key)
    return Query(printer, key, carry, unit, tuple(metrics), (exporter,))


def _selector(names: list[str], matchers: list[Matcher]) -> str:
    if len(names) == 1:
        return selector(names[0], matchers)
    stem = commonprefix(names)  # noqa: RUF071 (these are no paths)
    endings = "|".join(name.removeprefix(stem) for name in names)
    return selector("", [Matcher("__name__", "=~", f"{stem}({endings})"), *matchers])
