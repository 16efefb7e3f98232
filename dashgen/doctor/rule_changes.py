"""How a rule that a server has loaded differs from the one that was built."""

from dataclasses import replace

from dashgen.dsl.document import Json
from dashgen.dsl.duration import parse_milliseconds, seconds
from dashgen.expr.printer import printed
from dashgen.expr.tree import Binary, Expr, Number, Selector, Subquery, rewritten
from dashgen.promql.errors import PromqlError
from dashgen.promql.parse import parse_any_version


def changes(built: Json, loaded: Json) -> list[str]:
    """The parts that differ. One that the server does not list is taken to be the same."""
    same = {
        "query": "query" not in loaded or _same_query(built["expr"], str(loaded["query"])),
        "for": loaded.get("duration") in (None, seconds(built.get("for", ""))),
        "labels": _within(built.get("labels", {}), loaded.get("labels")),
        "annotations": _within(built.get("annotations", {}), loaded.get("annotations")),
    }
    return [part for part in same if not same[part]]


def _within(built: Json, loaded: object) -> bool:
    """A ruler may add its own, such as its external labels."""
    return not isinstance(loaded, dict) or all(loaded.get(key) == value for key, value in built.items())


def _same_query(built: str, loaded: str) -> bool:
    try:
        return _canonical(built) == _canonical(loaded)
    except PromqlError:
        return built.split() == loaded.split()


def _canonical(query: str) -> str:
    """Prometheus prints a query anew: without comments, with its matchers sorted, and with 25h as 1d1h."""
    return printed(rewritten(parse_any_version(query).root, _respelt))


def _respelt(node: Expr) -> Expr:
    match node:
        case Selector():
            return replace(
                node, matchers=tuple(sorted(node.matchers)), window=_ms(node.window), offset=_ms(node.offset)
            )
        case Subquery():
            return replace(node, window=_ms(node.window), step=_ms(node.step), offset=_ms(node.offset))
        case Binary("*", Number(-1), Number(float(value))):
            return Number(-value)
    return node


def _ms(duration: str) -> str:
    length = parse_milliseconds(duration)
    return f"{length}ms" if length else duration
