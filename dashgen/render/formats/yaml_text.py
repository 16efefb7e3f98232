"""The one YAML dumper. Kubernetes reads `y`, `1e3` and `08` as booleans and numbers, so they are quoted here."""

import re
from functools import cache, lru_cache
from io import StringIO
from typing import Any

import yaml

HEADER = "# Written by dashgen. Edits here are lost at the next build.\n"

_UNICODE_BREAK = re.compile("[\x85\u2028\u2029]")
_NOT_TEXT_IF_BARE = re.compile(r"[yYnN]|[-+.\d].*")
_PRINTABLE_LINES = re.compile(r"[!-~](?:[ -~]*[!-~])?(?:\n[ -~]*[!-~])+\n?")
# Inside such a run nothing bears on how a scalar may be written outside flow collections, which are not used.
_ORDINARY_RUN = re.compile(r"(?<=[A-Za-z])[ !\"$-9;-~]+(?=[A-Za-z])")
_FOLDABLE = re.compile(r"[^\s]+(?: [^\s]+)*")
_WORD = re.compile(r"(?:\{\{[^{}]{0,60}\}\}|\S)+")  # a template's action stays on one line
_NEVER_FOLD = 2**30
_LONGEST_UNFOLDED = 96
_WIDTH = 120
_EMITTER = yaml.emitter.Emitter(StringIO(), allow_unicode=True)
_EMITTER.tag_prefixes = yaml.emitter.Emitter.DEFAULT_TAG_PREFIXES


@lru_cache(maxsize=1024)  # most scalars are the same few keys
def _analysis(scalar: str) -> Any:
    like = "a\nb" if _PRINTABLE_LINES.fullmatch(scalar) else _ORDINARY_RUN.sub("x", scalar)
    analysis = _EMITTER.analyze_scalar(like)
    analysis.scalar = scalar
    return analysis


_tag_text = cache(_EMITTER.prepare_tag)


class _Dumper(yaml.SafeDumper):  # not the C one: it may be absent, and its bytes differ
    def ignore_aliases(self, data: Any) -> bool:
        return True

    # PyYAML examines and writes text a character at a time, which is slow for queries of many lines.

    def analyze_scalar(self, scalar: str) -> Any:
        return _analysis(scalar)

    def prepare_tag(self, tag: str) -> str:
        return _tag_text(tag)

    def write_literal(self, text: str) -> None:
        if _PRINTABLE_LINES.fullmatch(text):
            self._write_block("|" if text.endswith("\n") else "|-", text.splitlines())
        else:
            super().write_literal(text)

    def write_folded(self, text: str) -> None:
        lines: list[str] = []
        for word in _WORD.findall(text):
            if lines and not word.startswith("{{-") and (self.indent or 0) + len(lines[-1]) + len(word) < _WIDTH:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        self._write_block(">-", lines)

    def _write_block(self, indicator: str, lines: list[str]) -> None:
        self.write_indicator(indicator, True)
        self.stream.write(("\n" + " " * (self.indent or 0)).join(["", *lines]))
        self.write_line_break()


def _style(text: str) -> str | None:
    if _UNICODE_BREAK.search(text):
        return '"'
    if "\n" in text:
        return "|"
    return '"' if _NOT_TEXT_IF_BARE.fullmatch(text) else None


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style=_style(text))


def _represent_mapping(dumper: _Dumper, mapping: dict[str, Any]) -> yaml.MappingNode:
    """An alert's long texts are folded: a reader of YAML makes a space of each line break."""
    node = dumper.represent_dict(mapping)
    for key, annotations in node.value if "alert" in mapping else ():
        for _, text in annotations.value if key.value == "annotations" else ():
            if len(text.value) > _LONGEST_UNFOLDED and text.value.isprintable() and _FOLDABLE.fullmatch(text.value):
                text.style = ">"
    return node


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(dict, _represent_mapping)


def yaml_text(*documents: Any, header: str = HEADER) -> str:
    return header + yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NEVER_FOLD)
