"""The dashboards and rule groups in a file, however they are wrapped."""

import base64
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dashgen.checks.finding import Finding, Level
from dashgen.checks.shapes import mappings
from dashgen.checks.shapes import text as str_at
from dashgen.dsl.document import DashboardDocument, Declared, Json, RuleDocument
from dashgen.dsl.origin import Origin
from dashgen.inputs.text import decode_text
from dashgen.lint.files import MAX_BYTES, Input, has_known_ending, read_bytes
from dashgen.lint.located import Located, ToFileLine, Unreadable, located_json, located_yaml
from dashgen.lint.rule_format import RULE_FORMAT_CHECK, Flaw, flaws_in, repeated_keys

INPUT_CHECK = "input"

_MAX_WRAPPERS = 3
_RULE_OBJECTS = ("PrometheusRule", "VMRule", "Rules", "ClusterRules", "GlobalRules")
_RELATED = re.compile(r'"(?:panels|targets)"\s*+:\s*+\[|\b(?:alert|record|expr)"?:|\bkind: "?PrometheusRule')
# Helm and Jinja, as opposed to the templates that Prometheus itself fills in.
_TEMPLATE = re.compile(r"\{\{-?\s*+(?:include|toYaml|tpl|template)\b|\.(?:Values|Release|Files|Chart)\.|\{%-? \w")


@dataclass
class Contents:
    path: str
    text: str = ""
    dashboards: list[DashboardDocument] = field(default_factory=list)
    rules: list[RuleDocument] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    why_empty: str = "no dashboard or rule"

    def report(self, level: Level, line: int, reason: str, fix: str) -> None:
        self.findings.append(Finding(INPUT_CHECK, level, Origin(self.path, line), "file", reason, fix))

    def refuse(self, flaws: Iterable[Flaw]) -> None:
        for line, subject, reason, fix in flaws:
            self.findings.append(Finding(RULE_FORMAT_CHECK, "error", Origin(self.path, line), subject, reason, fix))


def read_contents(file: Input) -> Contents:
    contents = Contents(file.path)
    try:
        data = read_bytes(file.path)
    except Unreadable as error:
        contents.report("error", 1, error.reason, "check its permissions")
        return contents
    text = decode_text(data)
    if len(data) > MAX_BYTES:
        if file.named or _RELATED.search(text):
            contents.report("error", 1, f"it is over the limit of {MAX_BYTES >> 20} MB", "split it")
        contents.why_empty = f"over {MAX_BYTES >> 20} MB"
        return contents
    contents.text = text
    _Unwrapper(contents).read(text, file.path, lambda line: line, 0, must_parse=file.named)
    if file.named and not (contents.dashboards or contents.rules or contents.findings):
        contents.report("warning", 1, "it holds no classic dashboard and no Prometheus rule", "")
    return contents


class _Unwrapper:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._inner_bytes = 4 * MAX_BYTES  # the remaining allowance for embedded files, once unpacked

    def read(self, text: str, name: str, to_line: ToFileLine, wrappers: int, must_parse: bool = False) -> None:
        try:
            if self._search(_parse(text, name, to_line), to_line, wrappers):
                self._contents.refuse(repeated_keys(text, to_line))
        except Unreadable as error:
            if not must_parse and not _RELATED.search(text):
                self._contents.why_empty = "not valid JSON or YAML"
                return
            if _TEMPLATE.search(text):
                fix = "lint what it renders: helm template ... | dashgen lint -"
                self._contents.report("warning", error.line, "a template cannot be checked", fix)
            else:
                self._contents.report("error", error.line, error.reason, error.fix)

    def _search(self, root: object, to_line: ToFileLine, wrappers: int) -> bool:
        """Whether it holds rules that a ruler loads as they are."""
        contents, has_rule_file = self._contents, False
        tops = [top.get("groups") for top in (root if isinstance(root, list) else [root]) if isinstance(top, dict)]
        pending: list[tuple[str, str, object]] = [("", "", root)]  # Kubernetes kind, key, value
        while pending:
            kind, parent_key, value = pending.pop()
            if isinstance(value, list):
                if any(_is_group(item) for item in value):
                    contents.rules.append(RuleDocument(kind, [item for item in value if _is_group(item)]))
                    as_is = kind in _RULE_OBJECTS or any(value is top for top in tops)
                    contents.refuse(flaws_in(contents.rules[-1].groups, kind, as_is))
                    has_rule_file |= as_is
                elif any(_is_rule(item) for item in value):
                    contents.rules.append(RuleDocument(kind, [{"rules": value}]))
                    contents.refuse(flaws_in(contents.rules[-1].groups, kind, loaded_as_is=False))
                else:
                    pending += ((kind, "", item) for item in reversed(value))
            elif isinstance(value, Located):
                if model := _dashboard(value):
                    declared = Declared(Origin(contents.path, value.lines.get("uid", value.line)))
                    contents.dashboards.append(DashboardDocument(model, {("dashboard",): declared}))
                    continue
                pending += ((str_at(value, "kind") or kind, *item) for item in reversed(value.items()))
                for key, text in self._embedded(value, parent_key) if wrappers < _MAX_WRAPPERS else ():
                    self.read(text, key, _inside(value, key, to_line), wrappers + 1)
        return has_rule_file

    def _embedded(self, holder: Located, parent_key: str) -> Iterator[tuple[str, str]]:
        for key, value in holder.items():
            if not isinstance(value, str):
                continue
            if key == "gzipJson" or (parent_key == "binaryData" and key.endswith(".gz")):
                value = self._unpacked(value, holder.lines[key])
            elif not (parent_key == "data" or key in ("json", "config_json") or has_known_ending(key)):
                continue
            self._inner_bytes -= len(value)
            if self._inner_bytes < 0:
                raise Unreadable(f"what it holds is over {4 * MAX_BYTES >> 20} MB, unpacked", holder.lines[key])
            if _RELATED.search(value):
                yield key, value

    def _unpacked(self, packed: str, line: int) -> str:
        try:
            data = zlib.decompressobj(wbits=31).decompress(base64.b64decode(packed), MAX_BYTES + 1)
        except (ValueError, zlib.error):
            self._contents.report("error", line, "this value is not gzip in base64", "pack it again")
            return ""
        if len(data) > MAX_BYTES:
            self._contents.report("error", line, f"this value unpacks to over {MAX_BYTES >> 20} MB", "split it")
            self._inner_bytes -= len(data)
            return ""
        return decode_text(data)


def _parse(text: str, name: str, to_line: ToFileLine) -> object:
    is_json = name.lower().endswith(("json", ".json.gz"))
    if is_json or text.lstrip().startswith(("{", "[")):
        try:
            return located_json(text, to_line)
        except Unreadable:
            if is_json:
                raise
    return located_yaml(text, to_line)


def _inside(holder: Located, key: str, to_line: ToFileLine) -> ToFileLine:
    if key in holder.blocks and key != "gzipJson" and not key.endswith(".gz"):
        return lambda line: to_line(holder.blocks[key] + line)
    return lambda line: holder.lines[key]


def _is_rule(value: object) -> bool:
    return isinstance(value, dict) and ("alert" in value or "record" in value) and "expr" in value


def _is_group(value: object) -> bool:
    return isinstance(value, dict) and any("alert" in rule or "record" in rule for rule in mappings(value, "rules"))


def _dashboard(value: Located) -> Json | None:
    if isinstance(value.get("panels"), list) or any("panels" in row for row in mappings(value, "rows")):
        return value
    if "templating" in value and "title" in value:
        return value
    is_panel = any("expr" in target for target in mappings(value, "targets"))
    return {"panels": [value]} if is_panel else None
