"""The number in an alert's condition that a site may override."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dashgen.dsl.arguments import check_fields
from dashgen.dsl.lowered import CLUSTER, Context, Lowered, either
from dashgen.dsl.operators import compared_first, with_number
from dashgen.dsl.site import AlertSettings, Matcher, Site
from dashgen.dsl.units import Unit
from dashgen.expr.text import literal_regex
from dashgen.expr.tree import Raw, walk


@dataclass(frozen=True)
class Threshold:
    """A panel or a helper series that compares with an alert's own Threshold object follows its override."""

    value: float
    unit: Unit | None = None  # also the unit of overrides; None: the compared query's
    maximum: float | None = None  # overrides above this are mistakes, such as 90 for a share

    def __post_init__(self) -> None:
        check_fields(self)


class Scope(NamedTuple):
    """The series that one value of a threshold applies to."""

    value: float
    filters: tuple[Matcher, ...]
    label: str = ""
    names: tuple[str, ...] = ()  # the models or clusters that the site lists; none for the general threshold


@dataclass(frozen=True)
class Bound:
    """A threshold as one comparison uses it."""

    threshold: Threshold
    op: str
    unit: Unit
    per_model: bool

    def value(self, site: Site, alert: str) -> float:
        override = site.alert(alert).threshold
        return self.threshold.value if override is None else override

    def exceptions(self, site: Site, alert: str) -> dict[str, dict[str, float]]:
        """The site's other thresholds, by label and then by its value. The first label that matches wins."""
        return _exceptions(site.alert(alert))

    def scopes(self, site: Site, alert: str, by_cluster: bool = True) -> list[Scope]:
        """The site's general threshold, and then its others. Each series is in just one scope."""
        exceptions = {
            label: each for label, each in self.exceptions(site, alert).items() if by_cluster or label != CLUSTER
        }
        return _scopes(self.value(site, alert), exceptions)

    def compare(self, lower: Callable[[Context], Lowered], unit: Unit, key: Sequence[str], context: Context) -> Lowered:
        """Compare a query in `unit` with each model's own value, else each cluster's own, else the site's."""
        site, alert = context.site, context.alert or context.alert_of.get(id(self.threshold), "")
        # A panel's total over all clusters is no cluster's own.
        by_cluster = bool(site.alert(alert).clusters) and CLUSTER in lower(context).stored_as
        compared = [
            with_number(lowered_for(scope, lower, context), self.op, scope.value * self.unit.factor / unit.factor)
            for scope in self.scopes(site, alert, by_cluster)
        ]
        return either([compared_first(each) for each in compared], key)


def _exceptions(own: AlertSettings) -> dict[str, dict[str, float]]:
    by_label = {"model": own.models, CLUSTER: own.clusters}
    return {label: dict(sorted(values.items())) for label, values in by_label.items() if values}


def _scopes(general: float, exceptions: Mapping[str, Mapping[str, float]]) -> list[Scope]:
    own: list[Scope] = []
    others: list[Matcher] = []
    for label, values in exceptions.items():
        for value in dict.fromkeys(values.values()):
            names = tuple(name for name in values if values[name] == value)
            own.append(Scope(value, (*others, Matcher(label, "=~", literal_regex(*names))), label, names))
        others.append(Matcher(label, "!~", literal_regex(*values)))
    return [Scope(general, tuple(others)), *own]


def threshold_filters(site: Site) -> set[Matcher]:
    """All the filters that share the series out among the site's thresholds by model and by cluster."""
    return {each for own in site.alerts.values() for scope in _scopes(0, _exceptions(own)) for each in scope.filters}


def lowered_for(scope: Scope, lower: Callable[[Context], Lowered], context: Context) -> Lowered:
    """A query on the series of one scope."""
    lowered = lower(replace(context, filters=(*context.filters, *scope.filters)))
    if scope.filters and any(isinstance(node, Raw) and node.type == "vector" for node in walk(lowered.expr)):
        for matcher in scope.filters:  # hand-written PromQL may have no place for a filter
            lowered = lowered.filtered(matcher) if matcher.label in lowered.stored_as else lowered
    return lowered
