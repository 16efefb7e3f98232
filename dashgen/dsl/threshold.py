"""The number in an alert's condition that a site may override."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dashgen.dsl.arguments import check_fields
from dashgen.dsl.lowered import CLUSTER, Context, Lowered, either
from dashgen.dsl.operators import with_number
from dashgen.dsl.site import Matcher, Site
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
        own = site.alert(alert)
        by_label = {"model": own.models, CLUSTER: own.clusters}
        return {label: dict(sorted(values.items())) for label, values in by_label.items() if values}

    def is_uniform(self, site: Site, alert: str) -> bool:
        general = self.value(site, alert)
        return all(value == general for values in self.exceptions(site, alert).values() for value in values.values())

    def compare(self, lower: Callable[[Context], Lowered], unit: Unit, key: Sequence[str], context: Context) -> Lowered:
        """Compare a query in `unit` with each model's own value, else each cluster's own, else the site's."""

        def branch(value: float, *filters: Matcher) -> Lowered:
            lowered = lower(replace(context, filters=(*context.filters, *filters)))
            if filters and any(isinstance(node, Raw) and node.type == "vector" for node in walk(lowered.expr)):
                for matcher in filters:  # hand-written PromQL may have no place for a filter
                    lowered = lowered.filtered(matcher) if matcher.label in lowered.stored_as else lowered
            return with_number(lowered, self.op, value * self.unit.factor / unit.factor)

        alert = context.alert or context.alert_of.get(id(self.threshold), "")
        exceptions = self.exceptions(context.site, alert)
        if CLUSTER in exceptions and CLUSTER not in lower(context).stored_as:
            del exceptions[CLUSTER]  # a panel's total over all clusters is no cluster's own
        own: list[Lowered] = []
        others: list[Matcher] = []
        for label, values in exceptions.items():
            for value in dict.fromkeys(values.values()):
                names = literal_regex(*(name for name in values if values[name] == value))
                own.append(branch(value, *others, Matcher(label, "=~", names)))
            others.append(Matcher(label, "!~", literal_regex(*values)))
        return either([branch(self.value(context.site, alert), *others), *own], key)
