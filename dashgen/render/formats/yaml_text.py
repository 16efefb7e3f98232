"""The one YAML dumper. Kubernetes reads `y`, `1e3` and `08` as booleans and numbers, so they are quoted here."""

import re
from typing import Any

import yaml

HEADER = "# Written by dashgen. Edits here are lost at the next build.\n"

_UNICODE_BREAK = re.compile("[\x85\u2028\u2029]")
_NOT_TEXT_IF_BARE = re.compile(r"[yYnN]|[-+.\d].*")
# Inside such a run nothing bears on how a scalar may be written outside flow collections, which are not used.
_ORDINARY_RUN = re.compile(r"(?<=[A-Za-z])[ !\"$-9;-~]+(?=[A-Za-z])")
_NEVER_FOLD = 2**30


class _Dumper(yaml.SafeDumper):  # not the C one: it may be absent, and its bytes differ
    def ignore_aliases(self, data: Any) -> bool:
        return True

    # PyYAML examines and writes text a character at a time, which is slow for queries of several kilobytes.

    def analyze_scalar(self, scalar: str) -> Any:
        analysis = super().analyze_scalar(_ORDINARY_RUN.sub("x", scalar))
        analysis.scalar = scalar
        return analysis

    def write_plain(self, text: str, split: bool = True) -> None:
        super().write_plain(text[:1], split)
        self.stream.write(text[1:])  # plain text holds no line break, and is never folded
        self.column += len(text[1:])


def _style(text: str) -> str | None:
    if _UNICODE_BREAK.search(text):
        return '"'
    if "\n" in text:
        return "|"
    return '"' if _NOT_TEXT_IF_BARE.fullmatch(text) else None


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style=_style(text))


_Dumper.add_representer(str, _represent_text)


def yaml_text(*documents: Any, header: str = HEADER) -> str:
    return header + yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NEVER_FOLD)
