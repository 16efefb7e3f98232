"""Values as PromQL text."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from dashgen.dsl.site import Matcher


@lru_cache(maxsize=4096)
def quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def number(value: float) -> str:
    """Twelve digits hide float noise such as 0.05 / 0.01; whole numbers are exact."""
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e15 else f"{value:.12g}"


def literal_regex(*values: object) -> str:
    """A regex that matches exactly these values."""
    return "|".join(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", str(value)) for value in values)


def matcher_list(matchers: Iterable[Matcher]) -> str:
    return ", ".join(f"{m.label}{m.op}{quoted(m.value)}" for m in dict.fromkeys(matchers))


def selector(name: str, matchers: Iterable[Matcher]) -> str:
    listed = matcher_list(matchers)
    return f"{name}{{{listed}}}" if listed else name


def label_replace(text: str, target: str, replacement: str, source: str = "", regex: str = "") -> str:
    return f"label_replace({text}, {', '.join(map(quoted, (target, replacement, source, regex)))})"


def label_join(text: str, target: str, separator: str, sources: Iterable[str]) -> str:
    return f"label_join({text}, {', '.join(map(quoted, (target, separator, *sources)))})"
