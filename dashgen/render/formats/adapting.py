"""Fitting rules to a backend that cannot evaluate everything that Prometheus can."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dashgen.dsl.document import Json, RuleDocument

_MAX_NAMED = 8


class Unsupported(Exception):
    """The backend cannot evaluate this query, and it has no safe rewrite."""


@dataclass(frozen=True)
class Adapted:
    rule: Json
    changes: tuple[str, ...] = ()


Adapter = Callable[[Json], Adapted]


def adapted_rules(documents: Iterable[RuleDocument], adapt: Adapter) -> tuple[list[RuleDocument], list[str]]:
    """The rules that the backend can take, and notes on each one that was changed or left out."""
    result: list[RuleDocument] = []
    notes: list[str] = []
    changed: dict[str, dict[str, None]] = {}
    for document in documents:
        groups = []
        for group in document.groups:
            rules = []
            for rule in group["rules"]:
                name = rule.get("alert") or rule["record"]
                try:
                    adapted = adapt(rule)
                except Unsupported as reason:
                    notes.append(f"left out {name}: {reason}")
                    continue
                rules.append(adapted.rule)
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
