"""What every panel of one dashboard shares while it is rendered."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from dashgen.dsl.alert import PLACEHOLDER
from dashgen.dsl.dashboard import Dashboard
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import Site
from dashgen.expr.printer import printed
from dashgen.expr.tree import Expr, metric_names
from dashgen.render import grafanalib_adapter as grafana

MIN_STEP_FOR_RATES = "1m"  # makes $__rate_interval at least 4m, enough for exporters that refresh once a minute


@dataclass(frozen=True)
class Page:
    dashboard: Dashboard
    context: Context
    others: Mapping[str, Dashboard]  # every dashboard of the build, by name

    @property
    def site(self) -> Site:
        return self.context.site

    @cached_property
    def graph_context(self) -> Context:
        return replace(self.context, ranged=True)

    def reads_rules(self, exprs: Iterable[Expr]) -> bool:
        names = (name for expr in exprs for name in metric_names(expr))
        return any(name == "ALERTS" or name in self.context.recordings for name in names)


class PanelQuery(NamedTuple):
    expr: Expr
    legend: str = ""
    instant: bool = False
    table: bool = False

    def target(self) -> Any:
        text = printed(self.expr)
        step = MIN_STEP_FOR_RATES if "$__rate_interval" in text or "$__interval" in text else ""
        return grafana.target(text, legend_format(self.legend), self.instant, self.table, step)


def labels_in(text: str) -> list[str]:
    return [name for name, _ in PLACEHOLDER.findall(text)]


def legend_format(text: str) -> str:
    return text and PLACEHOLDER.sub(r"{{\1}}", text)
