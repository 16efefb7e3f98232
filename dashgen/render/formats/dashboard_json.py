"""Dashboards as plain JSON files."""

import json
from functools import lru_cache

from dashgen.dsl.document import DashboardDocument, Documents
from dashgen.dsl.site import Site
from dashgen.render.formats.files import Files

_SPREAD = frozenset(
    (
        *("panels", "targets", "templating", "annotations", "list"),
        *("fieldConfig", "defaults", "overrides", "properties", "thresholds", "steps"),
    )
)
_AXIS_ENDS = frozenset(("axisSoftMin", "axisSoftMax"))
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
_word = lru_cache(maxsize=1024, typed=True)(_encode)  # the encoder is slow to start, and keys and flags repeat


def dashboard_files(documents: Documents, site: Site) -> Files:
    return Files({f"{dashboard.uid}.json": readable_json(dashboard) for dashboard in documents.dashboards})


def readable_json(dashboard: DashboardDocument) -> str:
    """A line for each query and each setting of a panel: half the size of full indenting, and as clear in a diff."""
    return _spread(dashboard.model, "\n") + "\n"


def _spread(value: object, newline: str) -> str:
    inner = newline + "  "
    if isinstance(value, dict) and value:
        members = [f"{_word(k)}: {_spread(v, inner) if _spreads(k, v) else _one_line(v)}" for k, v in value.items()]
        return f"{{{inner}{f',{inner}'.join(members)}{newline}}}"
    if isinstance(value, list) and value:
        return f"[{inner}{f',{inner}'.join(_spread(item, inner) for item in value)}{newline}]"
    return _one_line(value)


def _spreads(key: str, value: object) -> bool:
    """An axis that reaches a threshold moves with it, and that should be a short line in a diff."""
    return key in _SPREAD or (key == "custom" and isinstance(value, dict) and not _AXIS_ENDS.isdisjoint(value))


def _one_line(value: object) -> str:
    return _word(value) if isinstance(value, int) or value is None else _encode(value)


def folder_below_root(site: Site) -> str:
    """Empty for the root, which Grafana calls General: no folder can be made under that name."""
    first, _, rest = site.grafana.folder.partition("/")
    return rest if first.casefold() == "general" else site.grafana.folder


def flat_folder_notes(site: Site) -> list[str]:
    """For the formats that cannot name a folder's parent."""
    folder = folder_below_root(site)
    note = f"Grafana may make one folder of {folder!r}; name a single folder in grafana.folder, or use dashgen push"
    return [note] if "/" in folder else []
