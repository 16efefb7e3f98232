"""Sorts rules so that most can be evaluated over a whole history with one query, and still give what Prometheus would.

Prometheus evaluates a group's rules in order, so a rule sees this evaluation of the rules above it, and the previous
evaluation of itself and of those below it. Groups have no order among themselves.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from dashgen.dsl.document import Json
from dashgen.dsl.regex import accepts
from dashgen.expr.tree import Selector
from dashgen.promql.parse import parse_any_version

ALERTS = "ALERTS"


class RuleStage(NamedTuple):
    rules: list[Json]
    cyclic: bool  # the rules depend on each other's past, so they are evaluated together, one time after another


def written_name(rule: Json) -> str:
    return str(rule.get("record", ALERTS))


def stages(groups: Iterable[Json]) -> list[RuleStage]:
    """Each stage reads only its own series and those of the stages before it."""
    placed = [(number, rule) for number, group in enumerate(groups) for rule in group["rules"]]
    needs: list[set[int]] = [set() for _ in placed]
    for reader, (group, rule) in enumerate(placed):
        selectors = [node for node in parse_any_version(rule["expr"]).nodes if isinstance(node, Selector)]
        for writer, (writers_group, other) in enumerate(placed):
            if any(_may_read(selector, other) for selector in selectors):
                needs[reader].add(writer)
                if writers_group == group and writer > reader:
                    needs[writer].add(reader)  # written ahead, it would show the reader a result too early
    reached = [_reachable(needs, index) for index in range(len(placed))]
    found: dict[frozenset[int], list[int]] = {}
    for index in range(len(placed)):
        found.setdefault(frozenset({index, *reached[index]}), []).append(index)
    # Rules on one cycle reach the same rules, and a stage reaches more than any stage that it needs.
    ordered = (found[key] for key in sorted(found, key=len))
    return [RuleStage([placed[index][1] for index in each], each[0] in reached[each[0]]) for each in ordered]


def _may_read(selector: Selector, rule: Json) -> bool:
    if selector.names and written_name(rule) not in selector.names:
        return False
    by_name = (matcher for matcher in selector.matchers if matcher.label == "__name__")
    if not all(accepts(matcher, written_name(rule)) for matcher in by_name):
        return False
    fixed = {name: str(value) for name, value in rule.get("labels", {}).items() if "{{" not in str(value)}
    fixed |= {"alertname": rule["alert"]} if "alert" in rule else {}
    return all(fixed.get(label, value) == value for label, op, value in selector.matchers if op == "=")


def _reachable(needs: list[set[int]], start: int) -> Collection[int]:
    found, waiting = set[int](), list(needs[start])
    while waiting:
        if (index := waiting.pop()) not in found:
            found.add(index)
            waiting += needs[index]
    return found
