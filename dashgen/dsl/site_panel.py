"""A panel whose form, such as its unit, follows the site's settings."""

from collections.abc import Callable
from dataclasses import dataclass, field

from dashgen.dsl.panel import Panel
from dashgen.dsl.query import Query
from dashgen.dsl.site import Site


@dataclass(frozen=True, eq=False)
class SitePanel(Panel):
    """The build puts what `choose` gives in its place, at sites that run the exporters of `reads`."""

    reads: Query
    choose: Callable[[Site], Panel]
    when: Callable[[Site], bool] | None = field(default=None, kw_only=True)  # other sites get no panel

    @property
    def queries(self) -> tuple[Query, ...]:
        return (self.reads,)
