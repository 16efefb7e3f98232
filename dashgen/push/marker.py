"""The marker that says who pushed a dashboard and what it held then.

It stays in users' Grafanas for ever. Any change to what a field means or to `content_hash` needs a new FORMAT,
and must go on reading this one. docs/formats.md is its specification.
"""

import hashlib
import json
from enum import Enum, auto
from typing import Any

from dashgen.dsl.document import Json

KEY = "dashgen"
FORMAT = 1
_NOT_CONTENT = ("id", "version", KEY)
# The first release did not write `defaults`. Its default dashboards' hashes start with these.
_FIRST_RELEASE_DEFAULTS = (
    *("04cae9d2", "114367ef", "1bdea906", "2341239c", "271ad2b0", "2e380405", "355b1a43", "38508612"),
    *("5240174e", "6df97cad", "6e078e5a", "71f12ef6", "7b37f3e3", "8602d7ef", "aacec983", "b23ac427"),
    *("bae40461", "e694311c", "f34671d9", "f3ddf2cc", "f8ef4ed3", "fd10665a"),
)


class Ownership(Enum):
    UNEDITED = auto()
    EDITED = auto()
    UNMARKED = auto()  # someone else's, imported from out/, or saved by a UI that drops unknown fields
    COPY = auto()  # marked for another uid, as after "Save as"
    OTHER_SITE = auto()
    UNKNOWN_FORMAT = auto()


def marked(model: Json, site: str, defaults: bool = False) -> Json:
    """`defaults` says that no settings file was read."""
    marker = {"format": FORMAT, "site": site, "uid": model["uid"], "sha256": content_hash(model)}
    return {**model, KEY: marker | {"defaults": True} if defaults else marker}


def says_defaults(model: Json) -> bool:
    return bool(model[KEY].get("defaults"))


def is_first_release_default(model: Json) -> bool:
    return str(model[KEY].get("sha256")).startswith(_FIRST_RELEASE_DEFAULTS)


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
