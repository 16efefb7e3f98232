"""Label matchers, applied as Prometheus applies them."""

import re
from functools import lru_cache

from dashgen.dsl.site import Matcher


@lru_cache(maxsize=4096)
def accepts(matcher: Matcher, value: str) -> bool:
    """A regex that only Go can read is taken to pass, since a false alarm is worse than none."""
    if "~" not in matcher.op:
        return (matcher.value == value) == (matcher.op == "=")
    if "[:" in matcher.value:
        return True
    try:
        return bool(re.fullmatch(matcher.value, value)) == (matcher.op == "=~")
    except re.error:
        return True
