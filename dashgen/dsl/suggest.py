"""What to offer for a name that is not known."""

import difflib
from collections.abc import Iterable

_MAX_COMPARED = 200  # characters; comparing is quadratic
_MAX_LISTED = 25


def nearest(name: str, choices: Iterable[str], similarity: float = 0.6) -> str | None:
    """The choice most like the name, ignoring case, if it has at least this similarity (0 to 1)."""
    by_lower = {choice.lower(): choice for choice in sorted(choices)}
    close = difflib.get_close_matches(name[:_MAX_COMPARED].lower(), by_lower, 1, similarity)
    return by_lower[close[0]] if close else None


def suggest(name: str, choices: Iterable[str]) -> str:
    """The end of an error message: the nearest choice, or else a list of the choices."""
    listed = list(dict.fromkeys(choices))
    if near := nearest(name, listed):
        return f"did you mean {near!r}?"
    more = f" and {len(listed) - _MAX_LISTED} more" if len(listed) > _MAX_LISTED else ""
    return f"choose from {', '.join(listed[:_MAX_LISTED])}{more}"
