"""What makes a ruler refuse a whole rule file, apart from its queries and templates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from dashgen.checks.near_miss import near_miss
from dashgen.checks.pieces import METRICSQL_RULES
from dashgen.checks.shapes import mappings, named, text
from dashgen.dsl.document import Json
from dashgen.dsl.duration import parse_milliseconds
from dashgen.dsl.suggest import suggest
from dashgen.inputs.text import quote
from dashgen.lint.located import Located, ToFileLine

RULE_FORMAT_CHECK = "rule-format"

_RULE_KEYS = ("alert", "record", "expr", "for", "keep_firing_for", "labels", "annotations")
_GROUP_KEYS = ("name", "interval", "query_offset", "limit", "labels", "rules")
_VMALERT_KEYS = frozenset(
    ("type", "concurrency", "params", "headers", "notifier_headers", "tenant", "extra_filter_labels"),
) | {"eval_offset", "eval_delay", "eval_alignment", "debug", "update_entries_limit"}
_THANOS_AND_MIMIR_KEYS = frozenset(
    ("partial_response_strategy", "source_tenants", "evaluation_delay", "align_evaluation_time_on_interval")
)
_DURATIONS = ("for", "keep_firing_for", "interval", "query_offset")
_METRICSQL_DURATION = re.compile(r"(?:\d++(?:\.\d++)?+(?:ms|[smhdwy])?+)++")
_PLACEHOLDER = re.compile(r"[{$%<]")


class Flaw(NamedTuple):
    line: int
    subject: str
    reason: str
    fix: str


def flaws_in(groups: list[Json], kind: str, loaded_as_is: bool) -> Iterator[Flaw]:
    """Unless a ruler loads the groups as they are, as with Helm values, they may have keys for a template to read."""
    for group in groups:
        vmalert = kind == METRICSQL_RULES or not _VMALERT_KEYS.isdisjoint(group)
        if isinstance(group, Located):
            subject = named("group", text(group, "name"))
            yield from _field_flaws(group, subject, _GROUP_KEYS, loaded_as_is, vmalert)
            if loaded_as_is and not group.get("name"):
                yield Flaw(group.line, subject, "it has no name", "add one")
        for rule in mappings(group, "rules"):
            if isinstance(rule, Located):
                key = "record" if "record" in rule else "alert"
                subject = named(key, text(rule, key))
                yield from _field_flaws(rule, subject, _RULE_KEYS, loaded_as_is, vmalert)
                yield from _kind_flaws(rule, subject) if loaded_as_is else ()


def _field_flaws(holder: Located, subject: str, keys: tuple[str, ...], closed: bool, vmalert: bool) -> Iterator[Flaw]:
    for key, value in holder.items():
        line = holder.lines[key]
        if key not in keys:
            if key not in _VMALERT_KEYS | _THANOS_AND_MIMIR_KEYS and (closed or near_miss(key, keys)):
                yield Flaw(line, subject, f"the key {quote(key)} is unknown", suggest(key, keys))
        elif key in ("labels", "annotations") and closed:
            values = value.values() if isinstance(value, dict) else [[]] if value else []
            if any(isinstance(each, list) for each in values):
                yield Flaw(line, subject, f"{key} must map names to text", "write each as name: value")
        elif isinstance(value, str) and value and not _PLACEHOLDER.search(value):
            lenient = vmalert and _METRICSQL_DURATION.fullmatch(value)
            if key in _DURATIONS and parse_milliseconds(value) is None and not lenient:
                yield Flaw(line, subject, f"{key} is {quote(value)}, which is no duration", "write it as 5m or 1h30m")
            elif key == "limit" and not value.lstrip("-").isdigit():
                yield Flaw(line, subject, f"limit is {quote(value)}", "write a whole number")


def _kind_flaws(rule: Located, subject: str) -> Iterator[Flaw]:
    if bool(rule.get("alert")) == bool(rule.get("record")):
        yield Flaw(rule.line, subject, "a rule needs exactly one of alert and record", "name it with one of them")
    elif rule.get("record"):
        for key in ("for", "keep_firing_for", "annotations"):
            if rule.get(key) and (key == "annotations" or parse_milliseconds(text(rule, key))):
                yield Flaw(rule.lines[key], subject, f"a recording rule cannot have {key}", "remove it")


def repeated_keys(source: str, to_line: ToFileLine) -> Iterator[Flaw]:
    """The data keeps only the last of two equal keys, so this reads the text."""
    first_lines: list[dict[str, int] | None] = [None]  # for each open collection; None for a list
    entries = [0]
    try:
        for event in yaml.parse(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.CollectionEndEvent):
                first_lines.pop()
                entries.pop()
            elif isinstance(event, yaml.NodeEvent):
                seen, is_key = first_lines[-1], entries[-1] % 2 == 0
                entries[-1] += 1
                if isinstance(event, yaml.CollectionStartEvent):
                    first_lines.append({} if isinstance(event, yaml.MappingStartEvent) else None)
                    entries.append(0)
                elif seen is not None and is_key and isinstance(event, yaml.ScalarEvent) and event.start_mark:
                    line = to_line(event.start_mark.line + 1)
                    if event.value in seen:
                        reason = f"the key {quote(event.value)} is repeated, first on line {seen[event.value]}"
                        yield Flaw(line, "file", reason, "remove one of the two")
                    seen.setdefault(event.value, line)
    except (yaml.YAMLError, UnicodeEncodeError):
        return  # JSON that is no YAML, such as with tabs
