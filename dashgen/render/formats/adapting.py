"""Fitting rules to a backend that cannot evaluate everything that Prometheus can."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dashgen.dsl.document import RuleDocument
from dashgen.expr.printer import printed
from dashgen.expr.tree import Expr
from dashgen.promql.parse import tree_of

_MAX_NAMED = 8


class CannotAdapt(Exception):
    """The backend cannot evaluate this query, and it has no safe rewrite."""


@dataclass(frozen=True)
class Adapted:
    expr: Expr
    changes: tuple[str, ...] = ()


Adapter = Callable[[Expr], Adapted]


def adapted_rules(documents: Iterable[RuleDocument], adapt: Adapter) -> tuple[list[RuleDocument], list[str]]:
    """The rules that the backend can take, and notes on each one that was changed or left out."""
    result: list[RuleDocument] = []
    notes: list[str] = []
    changed: dict[str, dict[str, None]] = {}
    for document in documents:
        groups = []
        for group in document.groups:
            rules = []
            for index, rule in enumerate(group["rules"]):
                name = rule.get("alert") or rule["record"]
                expr = tree_of(document.declared.get(("rule", group["name"], index)), rule["expr"])
                try:
                    adapted = adapt(expr)
                except CannotAdapt as reason:
                    notes.append(f"left out {name}: {reason}")
                    continue
                rules.append(rule if adapted.expr is expr else rule | {"expr": printed(adapted.expr)})
                for change in adapted.changes:
                    changed.setdefault(change, {})[name] = None
            if rules:
                groups.append(group | {"rules": rules})
        if groups:
            result.append(RuleDocument(document.name, groups))
    return result, notes + [f"rewrote {_listed(list(names))}: {change}" for change, names in changed.items()]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more
