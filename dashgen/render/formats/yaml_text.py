"""The one YAML dumper. Kubernetes reads `y`, `1e3` and `08` as booleans and numbers, so they are quoted here."""

import re
from typing import Any

import yaml

HEADER = "# Written by dashgen. Edits here are lost at the next build.\n"

_UNICODE_BREAK = re.compile("[\x85\u2028\u2029]")
_NOT_TEXT_IF_BARE = re.compile(r"[yYnN]|[-+.\d].*")
_NEVER_FOLD = 2**30


class _Dumper(yaml.SafeDumper):  # not the C one: it may be absent, and its bytes differ
    def ignore_aliases(self, data: Any) -> bool:
        return True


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
