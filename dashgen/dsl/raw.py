"""Hand-written PromQL as a query."""

import re

from dashgen.dsl.arguments import require
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.exporter import Exporter
from dashgen.dsl.lowered import CLUSTER, Context, Lowered
from dashgen.dsl.query import Labels, Query
from dashgen.dsl.selection import scope
from dashgen.dsl.units import Unit
from dashgen.expr.text import matcher_list
from dashgen.expr.tree import Raw

_UNUSED_SCOPE = re.compile(r"<scope>\s*,\s*|(,\s*)?<scope>")


def raw(promql: str, unit: Unit, labels: Labels = (), exporter: Exporter | None = None) -> Query:
    """PromQL whose result has this unit and these labels.

    `<scope>` stands for the exporter's selector and the dashboard's cluster filter, and `<cluster>` for the name of
    the site's cluster label.
    """
    require("raw's promql", promql, str)
    require("raw's unit", unit, Unit)
    require("raw's labels", labels, Labels)
    require("raw's exporter", exporter, Exporter | None)
    if "<scope>" in promql and exporter is None:
        raise DeclarationError("<scope> needs to know whose scope it is. Pass exporter=.")
    key = tuple(label for label in labels if label != CLUSTER)

    def lowering(context: Context, wanted: Labels) -> Lowered:
        cluster = context.site.cluster_label
        text = promql.strip().replace("<cluster>", cluster)
        if exporter:
            clusters = tuple(matcher for matcher in context.filters if matcher.label == CLUSTER)
            matchers = matcher_list(scope(exporter, (), Context(context.site, filters=clusters))[0])
            text = text.replace("<scope>", matchers) if matchers else _UNUSED_SCOPE.sub("", text)
        return Lowered(Raw(text), {CLUSTER: (cluster,), **{label: (label,) for label in key}})

    return Query(lowering, key, (), unit, exporters=(exporter,) if exporter else ())
