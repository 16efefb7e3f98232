"""The number in an alert's condition that a site may override."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dashgen.dsl.arguments import check_fields
from dashgen.dsl.lowered import Context, Lowered, either
from dashgen.dsl.operators import with_number
from dashgen.dsl.site import Matcher, Site
from dashgen.dsl.units import Unit
from dashgen.expr.text import literal_regex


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

    def compare(self, lower: Callable[[Context], Lowered], unit: Unit, key: Sequence[str], context: Context) -> Lowered:
        """Compare a query in `unit` with the site's value, and with each model's own where the site gives one."""

        def branch(value: float, *filters: Matcher) -> Lowered:
            lowered = lower(replace(context, filters=(*context.filters, *filters)))
            return with_number(lowered, self.op, value * self.unit.factor / unit.factor)

        alert = context.alert or context.alert_of.get(id(self.threshold), "")
        general = self.value(context.site, alert)
        models = dict(sorted(context.site.alert(alert).models.items()))
        if not models:
            return branch(general)
        others = branch(general, Matcher("model", "!~", literal_regex(*models)))
        own = [
            branch(value, Matcher("model", "=~", literal_regex(*(m for m in models if models[m] == value))))
            for value in dict.fromkeys(models.values())
        ]
        return either([others, *own], key)
