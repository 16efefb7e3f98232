"""What every panel of one dashboard shares while it is rendered."""

from collections.abc import Mapping
from dataclasses import dataclass

from dashgen.dsl.alert import PLACEHOLDER
from dashgen.dsl.dashboard import Dashboard
from dashgen.dsl.printed import Context
from dashgen.dsl.site import Site

MIN_STEP_FOR_RATES = "1m"  # makes $__rate_interval at least 4m, enough for exporters that refresh once a minute


@dataclass(frozen=True)
class Page:
    dashboard: Dashboard
    context: Context
    others: Mapping[str, Dashboard]  # every dashboard of the build, by name

    @property
    def site(self) -> Site:
        return self.context.site


def min_step(expr: str) -> str:
    return MIN_STEP_FOR_RATES if "$__rate_interval" in expr or "$__interval" in expr else ""


def labels_in(text: str) -> list[str]:
    return [name for name, _ in PLACEHOLDER.findall(text)]


def legend_format(text: str) -> str:
    return PLACEHOLDER.sub(r"{{\1}}", text)
