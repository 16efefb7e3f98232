"""Telling a misspelt metric name from a real one that no catalog lists."""

import difflib
import re
from collections.abc import Iterable

_LONG_WORD = 8
_SHORT_WORD = 3
_DIGITS = re.compile(r"\d+")


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name of which this one is probably a typo."""
    lower = name.lower()
    close = [other for other in known if abs(len(other) - len(name)) <= 2]
    for is_slip in (str.__eq__, _one_slip, _long_word_misspelt):
        for other in close:
            if is_slip(lower, other.lower()):
                return other
    return None


def differs_by_plural(name: str, other: str) -> bool:
    return re.sub(r"s(?=_|$)", "", name.lower()) == re.sub(r"s(?=_|$)", "", other.lower())


def _one_slip(name: str, other: str) -> bool:
    start = next((i for i, (a, b) in enumerate(zip(name, other, strict=False)) if a != b), min(len(name), len(other)))
    mine, theirs = name[start:], other[start:]
    swapped = mine[:2] == theirs[1::-1] and mine[2:] == theirs[2:]
    replaced = mine[1:] == theirs[1:]
    if not (swapped or replaced or mine[1:] == theirs or mine == theirs[1:]):
        return False
    words = _differing_words(name, other)
    if words is None:
        return True
    # RX and TX, SBE and DBE, or L0 and L1 are different metrics, not typos.
    numbered = _DIGITS.sub("", words[0]) == _DIGITS.sub("", words[1])
    return not numbered and not (replaced and len(words[1]) <= _SHORT_WORD)


def _long_word_misspelt(name: str, other: str) -> bool:
    words = _differing_words(name, other)
    if words is None or len(words[1]) < _LONG_WORD or words[0][:2] != words[1][:2] or words[0][-1:] != words[1][-1]:
        return False  # another prefix or ending makes another word: uncorrectable, allocation
    return not _DIGITS.search("".join(words)) and difflib.SequenceMatcher(None, *words).ratio() >= 0.8


def _differing_words(name: str, other: str) -> tuple[str, str] | None:
    mine, theirs = name.split("_"), other.split("_")
    if len(mine) != len(theirs):
        return None
    pairs = [pair for pair in zip(mine, theirs, strict=True) if pair[0] != pair[1]]
    return pairs[0] if len(pairs) == 1 else None
