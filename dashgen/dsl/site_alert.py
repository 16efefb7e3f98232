"""An alert whose texts follow the site's settings."""

from collections.abc import Callable
from dataclasses import dataclass, field

from dashgen.dsl.alert import Alert
from dashgen.dsl.site import Site


@dataclass(frozen=True, eq=False)
class SiteAlert(Alert):
    """The build puts what `adapt` makes of it in its place."""

    adapt: Callable[[Alert, Site], Alert] = field(kw_only=True)
