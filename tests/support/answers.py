"""Comparing what two builds, or two servers, answer."""

import math
import re

from tests.support.grafana_queries import queries


def panel_answers(server, documents, uids=None, options_from=None):
    """The present value of every panel query, by dashboard, panel and query."""
    return {
        (page.uid, query.title, query.ref_id): (query.expr, server.query(query.expr))
        for page in documents.dashboards
        if uids is None or page.uid in uids
        for query in queries(page.model, server=options_from or server)
        if query.kind == "panel"
    }


def differences(first, second, tolerance=1e-9):
    assert first.keys() == second.keys()
    return {key: (first[key][1], second[key][1]) for key in first if not _same(first[key], second[key], tolerance)}


def _same(first, second, tolerance):
    (expr, left), (_, right) = first, second
    if "topk" in expr or "bottomk" in expr:  # ties are broken arbitrarily, so only the ranked values must agree
        ranked_by_another_column = not re.match(r"(label_replace\(|max by \([^)]*\) \(|\s)*(topk|bottomk)", expr)
        if ranked_by_another_column:
            return bool(left) == bool(right)
        return len(left) == len(right) and _close(_values(left), _values(right), tolerance)
    left, right = (sorted(result, key=_labels) for result in (left, right))
    same_series = list(map(_labels, left)) == list(map(_labels, right))
    return same_series and _close(_values(left, list), _values(right, list), tolerance)


def _labels(series):
    return sorted((name, value) for name, value in series["metric"].items() if name != "__name__")


def _values(result, order=sorted):
    return order(float(series["value"][1]) for series in result)


def _close(left, right, tolerance):
    pairs = zip(left, right, strict=True)
    return all(
        math.isclose(a, b, rel_tol=tolerance, abs_tol=1e-9) or (math.isnan(a) and math.isnan(b)) for a, b in pairs
    )
