"""Serving a history with just the rules that the totals read, and asking a page for a total over any range."""

import re

from tests.support.grafana_queries import queries
from tests.support.site import dashboard, rule_groups

_HELPER = re.compile(r"dashgen(?::\w+)+")


def rules_of_totals(documents):
    """A rule that reads its own past is replayed one evaluation at a time, which would take minutes for a month.

    The totals use only what such rules have just seen, so here they forget.
    """
    exprs = {
        rule["record"]: rule["expr"] for group in rule_groups(documents) for rule in group["rules"] if "record" in rule
    }
    needed = [name for name in exprs if name.startswith(("dashgen:usage", "dashgen:fleet:energy"))]
    for name in needed:
        needed += [other for other in dict.fromkeys(_HELPER.findall(exprs[name])) if other not in needed]
    return [{"rules": [{"record": name, "expr": exprs[name].replace(f"{name}[", "forgotten[")}]} for name in needed]


def total(server, documents, title, span, *, page="usage", column=0, by=(), ago=0, **variables):
    """A number, or numbers by the labels `by`, for the `span` seconds that ended `ago` seconds before the data."""
    asked = queries(dashboard(documents, page), variables, range_seconds=span)
    query = [each for each in asked if each.kind == "panel" and each.title == title][column]
    # Between two evaluations, as a person's range is. Prometheus 2 would otherwise count those at both ends.
    result = server.query(query.expr, server.end - ago + 1)
    found = {tuple(series["metric"].get(label, "") for label in by): float(series["value"][1]) for series in result}
    assert len(found) == len(result), result
    return {key if len(by) > 1 else key[0]: value for key, value in found.items()} if by else found.get(())
