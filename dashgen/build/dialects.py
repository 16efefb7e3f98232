"""Passes that fit a rule's tree to the PromQL of backends other than Prometheus."""

from collections.abc import Collection
from dataclasses import replace

from dashgen.dsl.duration import seconds
from dashgen.expr.text import matcher_list
from dashgen.expr.tree import (
    Aggregate,
    Binary,
    Call,
    Expr,
    Matcher,
    Matching,
    Number,
    Selector,
    Subquery,
    Text,
    label_replace,
    rewritten,
    union,
    walk,
)
from dashgen.render.formats.adapting import Adapted, CannotAdapt
from dashgen.render.formats.cluster_rules import SCOPE_LABELS

_NOT_IN_METRICSQL = ("day_of_year", "histogram_count", "histogram_fraction", "histogram_sum")
_FOR_COUNTERS = ("rate", "increase", "irate", "resets")

_SCOPED = "ClusterRules see only their own cluster and refuse the matcher {}; apply them only where it holds"
_SPELT = "Google refuses a regex on __name__, so these name each metric"
_DELTA = (
    "Google refuses rate() and increase() of a metric typed gauge, so these use delta(), "
    "which reads low for one window after a counter is reset"
)


def for_victoriametrics(expr: Expr) -> Adapted:
    for node in walk(expr):
        if isinstance(node, Call) and node.name in _NOT_IN_METRICSQL:
            raise CannotAdapt(f"VictoriaMetrics 1.79 has no {node.name}()")
    return Adapted(expr)


def for_google(expr: Expr, selectors: Collection[Matcher], typed_gauge: Collection[str]) -> Adapted:
    """`selectors` holds the site's own matchers; `typed_gauge`, the counters that their exporter calls gauges."""
    scoped = sorted({m for node in _selectors(expr) for m in node.matchers if m.label in SCOPE_LABELS})
    if foreign := [matcher for matcher in scoped if matcher not in selectors]:
        raise CannotAdapt(f"ClusterRules refuse the matcher {matcher_list(foreign[:1])}; remove it from the query")
    unscoped = rewritten(expr, lambda node: _without(node, scoped))
    spelt = rewritten(rewritten(unscoped, _split_by_metric_name), _split_where_name_is_ignored)
    result = rewritten(spelt, lambda node: _as_delta(node, typed_gauge))
    for selector in _selectors(result):
        if len(selector.names) != 1:
            raise CannotAdapt("Google needs one exact metric name in every selector")
        if any(matcher.label == "__name__" and matcher.op != "=" for matcher in selector.matchers):
            raise CannotAdapt("Google refuses a regex on __name__; write the metric's name")
    changes = [_SCOPED.format(matcher_list([matcher])) for matcher in scoped]
    changes += [_SPELT] * (spelt is not unscoped) + [_DELTA] * (result is not spelt)
    return Adapted(result, tuple(changes))


def _selectors(expr: Expr) -> list[Selector]:
    return [node for node in walk(expr) if isinstance(node, Selector)]


def _without(node: Expr, unwanted: Collection[Matcher]) -> Expr:
    if isinstance(node, Selector) and any(matcher in unwanted for matcher in node.matchers):
        return replace(node, matchers=tuple(matcher for matcher in node.matchers if matcher not in unwanted))
    return node


def _split_by_metric_name(node: Expr) -> Expr:
    """Where each metric's name is copied to a label, `or` loses no series."""
    match node:
        case Call("label_replace", (Selector() as read, Text(label), Text("$1"), Text("__name__"), Text("(.+)"))):
            others = tuple(matcher for matcher in read.matchers if matcher.label != "__name__")
            if len(read.names) > 1:
                each = (
                    label_replace(replace(read, names=(name,), matchers=others), label, name) for name in read.names
                )
                return union(*each)
    return node


def _split_where_name_is_ignored(node: Expr) -> Expr:
    """Where the reader ignores the name, a label of our own keeps the metrics apart through `or`."""
    match node:
        case Aggregate(operand=Selector() as read, without=False, parameter=None) if len(read.names) > 1:
            return replace(node, operand=_each_metric(read))
        case Binary("and" | "unless", _, Selector() as read, Matching(on=True)) if len(read.names) > 1:
            return replace(node, right=_each_metric(read))
    return node


def _each_metric(read: Selector) -> Expr:
    return _split_by_metric_name(label_replace(read, "metric_name", "$1", "__name__", "(.+)"))


def _as_delta(node: Expr, typed_gauge: Collection[str]) -> Expr:
    match node:
        case Call(function, (Selector() | Subquery() as samples,)) if function in _FOR_COUNTERS:
            if not any(name in typed_gauge for selector in _selectors(samples) for name in selector.names):
                return node
            if function not in ("rate", "increase"):
                raise CannotAdapt(f"Google refuses {function}() of a metric typed gauge")
            growth = Call("clamp_min", (Call("delta", (samples,)), Number(0)))
            return Binary("/", growth, Number(seconds(samples.window))) if function == "rate" else growth
    return node
