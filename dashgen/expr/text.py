"""Values as PromQL text."""

import json
import math
import re
from collections.abc import Iterable
from functools import lru_cache

from dashgen.expr.tree import Matcher


@lru_cache(maxsize=4096)
def quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def exact(value: float) -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    return str(int(value)) if float(value).is_integer() and abs(value) <= 2**53 else repr(float(value))


def rounded(value: float) -> float:
    """Twelve digits hide float noise such as 0.05 / 0.01. Whole numbers stay exact."""
    return value if float(value).is_integer() else float(f"{value:.12g}")


def number(value: float) -> str:
    return exact(rounded(value))


def literal_regex(*values: object) -> str:
    """A regex that matches exactly these values. In brackets a dollar sign starts no Grafana variable."""
    return "|".join(re.sub(r"[\\.+*?()|\[\]{}^]", r"\\\g<0>", str(value)).replace("$", "[$]") for value in values)


def simplest_matcher(label: str, op: str, value: str) -> Matcher:
    """A regex that is one plain word is written as an equality."""
    return Matcher(label, {"=~": "=", "!~": "!="}.get(op, op) if re.fullmatch(r"[\w-]*", value) else op, value)


@lru_cache(maxsize=4096)
def matcher_text(matcher: Matcher) -> str:
    return f"{matcher.label}{matcher.op}{quoted(matcher.value)}"


def matcher_list(matchers: Iterable[Matcher]) -> str:
    return ", ".join(map(matcher_text, dict.fromkeys(matchers)))
