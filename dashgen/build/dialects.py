"""Rules fitted to the PromQL of backends other than Prometheus."""

import re
from collections.abc import Collection

from dashgen.dsl.document import Json
from dashgen.dsl.duration import milliseconds
from dashgen.dsl.site import Matcher
from dashgen.dsl.text import matcher_list
from dashgen.promql.errors import PromqlError
from dashgen.promql.parse import parse
from dashgen.promql.selector import read_block
from dashgen.promql.strings import STRING
from dashgen.promql.tree import Call, Node, Selector, children
from dashgen.render.formats.adapting import Adapted, Unsupported
from dashgen.render.formats.cluster_rules import SCOPE_LABELS

_NOT_IN_METRICSQL = ("day_of_year", "histogram_count", "histogram_fraction", "histogram_sum")
_FOR_COUNTERS = ("rate", "increase", "irate", "resets")

_OPAQUE = re.compile(rf"{STRING}|#[^\n]*")
_COUNTER_CALL = re.compile(r"(?<![\w:])(rate|increase)\s*\(")
_WINDOW = re.compile(r"\[\s*(\w+)")
_NAME_TO_LABEL = re.compile(
    r'label_replace\(\{__name__=~"(?P<stem>[\w:]*)\((?P<endings>[\w:|]*)\)"(?:, )?'
    rf'(?P<matchers>(?:{STRING}|[^}}"\'`])*+)\}}, '
    r'(?P<label>"\w+"), "\$1", "__name__", "\(\.\+\)"\)'
)
_NAME = re.compile(r"[A-Za-z_:][\w:]*")

_SCOPED = "ClusterRules see only their own cluster and refuse the matcher {}; apply them only where it holds"
_SPELT = "Google refuses a regex on __name__, so these name each metric"
_DELTA = (
    "Google refuses rate() and increase() of a metric typed gauge, so these use delta(), "
    "which reads low for one window after a counter is reset"
)


def for_victoriametrics(rule: Json) -> Adapted:
    for node in parse(rule["expr"]).nodes:
        if isinstance(node, Call) and node.name in _NOT_IN_METRICSQL:
            raise Unsupported(f"VictoriaMetrics 1.79 has no {node.name}()")
    return Adapted(rule)


def for_google(rule: Json, selectors: Collection[Matcher], typed_gauge: Collection[str]) -> Adapted:
    """`selectors` holds the site's own matchers; `typed_gauge`, the counters that their exporter calls gauges."""
    scoped = _scope_matchers(rule["expr"])
    if foreign := [matcher for matcher in scoped if matcher not in selectors]:
        raise Unsupported(f"ClusterRules refuse the matcher {matcher_list(foreign[:1])}; remove it from the query")
    unscoped = _without_matchers(rule["expr"], scoped)
    spelt = _NAME_TO_LABEL.sub(_one_selector_a_name, unscoped)
    expr = _with_deltas(spelt, typed_gauge)
    for node in _nodes(expr):
        if isinstance(node, Selector) and len(node.names) != 1:
            raise Unsupported("Google needs one exact metric name in every selector")
        if isinstance(node, Selector) and any(m.label == "__name__" and m.op != "=" for m in node.matchers):
            raise Unsupported("Google refuses a regex on __name__; write the metric's name")
        if isinstance(node, Call) and node.name in _FOR_COUNTERS and _reads(node, typed_gauge):
            raise Unsupported(f"Google refuses {node.name}() of a metric typed gauge")
    changes = [_SCOPED.format(matcher_list([matcher])) for matcher in scoped]
    changes += [_SPELT] * (spelt != unscoped) + [_DELTA] * (expr != spelt)
    return Adapted(rule | {"expr": expr}, tuple(changes))


def _nodes(expr: str) -> tuple[Node, ...]:
    try:
        return parse(expr).nodes
    except PromqlError as error:
        raise Unsupported(f"once rewritten, {error.reason}") from None


def _one_selector_a_name(found: re.Match[str]) -> str:
    """The DSL reads several metrics with one selector and copies each name to a label, so `or` loses no series."""
    names = [found["stem"] + ending for ending in found["endings"].split("|")]
    parts = (f'label_replace({name}{{{found["matchers"]}}}, {found["label"]}, "{name}", "", "")' for name in names)
    return f"({' or '.join(parts)})"


def _scope_matchers(expr: str) -> list[Matcher]:
    selectors = (node for node in parse(expr).nodes if isinstance(node, Selector))
    return sorted({matcher for node in selectors for matcher in node.matchers if matcher.label in SCOPE_LABELS})


def _reads(node: Node, names: Collection[str]) -> bool:
    if isinstance(node, Selector):
        return any(name in names for name in node.names)
    return any(_reads(child, names) for child in children(node))


def _code(expr: str) -> str:
    """The query with its strings and comments blanked, and every position kept."""
    return _OPAQUE.sub(lambda found: " " * len(found[0]), expr)


def _without_matchers(expr: str, unwanted: Collection[Matcher]) -> str:
    for block in reversed(list(re.finditer(r"\{[^}]*\}", _code(expr)))):
        matchers = read_block(expr[block.start() + 1 : block.end() - 1]).matchers
        kept = [matcher for matcher in matchers if matcher not in unwanted]
        if len(kept) < len(matchers):
            expr = expr[: block.start()] + "{" + matcher_list(kept) + "}" + expr[block.end() :]
            if not kept and not re.search(r"[\w:]\s*$", expr[: block.start()]):
                raise Unsupported("Google needs one exact metric name in every selector")
    return expr


def _with_deltas(expr: str, typed_gauge: Collection[str]) -> str:
    for call in reversed(list(_COUNTER_CALL.finditer(_code(expr)))):  # from the end, so earlier positions hold
        code = _code(expr)
        end = _closing(code, call.end())
        argument = code[call.end() : end]
        if any(name in typed_gauge for name in _NAME.findall(argument)):
            growth = f"clamp_min(delta({expr[call.end() : end]}), 0)"
            if call[1] == "rate":
                growth = f"({growth} / {milliseconds(_WINDOW.findall(argument)[-1]) / 1000:.15g})"
            expr = expr[: call.start()] + growth + expr[end + 1 :]
    return expr


def _closing(code: str, position: int) -> int:
    depth = 1
    while depth := depth + {"(": 1, ")": -1}.get(code[position], 0):
        position += 1
    return position
