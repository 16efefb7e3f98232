"""The marker that says who pushed a dashboard and what it held then.

It stays in users' Grafanas for ever. Any change to the fields or to `content_hash` needs a new FORMAT,
and must go on reading this one. docs/push.md is its specification.
"""

import hashlib
import json
from enum import Enum, auto
from typing import Any

from dashgen.dsl.document import Json

KEY = "dashgen"
FORMAT = 1
_NOT_CONTENT = ("id", "version", KEY)


class Ownership(Enum):
    UNEDITED = auto()
    EDITED = auto()
    UNMARKED = auto()  # someone else's, imported from out/, or saved by a UI that drops unknown fields
    COPY = auto()  # marked for another uid, as after "Save as"
    OTHER_SITE = auto()
    UNKNOWN_FORMAT = auto()


def marked(model: Json, site: str) -> Json:
    return {**model, KEY: {"format": FORMAT, "site": site, "uid": model["uid"], "sha256": content_hash(model)}}


def ownership(model: Json, uid: str, site: str) -> Ownership:
    marker = model.get(KEY)
    if not isinstance(marker, dict) or "format" not in marker:
        return Ownership.UNMARKED
    if marker["format"] != FORMAT:
        return Ownership.UNKNOWN_FORMAT
    if marker.get("uid") != uid:
        return Ownership.COPY
    if marker.get("site") != site:
        return Ownership.OTHER_SITE
    return Ownership.UNEDITED if marker.get("sha256") == content_hash(model) else Ownership.EDITED


def content(model: Json) -> Json:
    """The model without what a server may change on its own."""
    plain: Json = _normal({key: value for key, value in model.items() if key not in _NOT_CONTENT})
    if isinstance(plain.get("title"), str):
        plain["title"] = plain["title"].strip()
    return plain


def content_hash(model: Json) -> str:
    return hashlib.sha256(json.dumps(content(model), sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _normal(value: Any) -> Any:
    if isinstance(value, dict):
        members = ((_normal(str(key)), _normal(member)) for key, member in value.items())
        return {key: member for key, member in members if member not in (None, [], {})}
    if isinstance(value, list | tuple):
        return [_normal(member) for member in value]
    if isinstance(value, str):
        return value.replace("\ufeff", "")
    if isinstance(value, int | float) and not isinstance(value, bool):
        number = float(str(value))  # Go may pass any number through a float64, and writes 1.0 as 1
        return int(number) if number.is_integer() else number
    return value
