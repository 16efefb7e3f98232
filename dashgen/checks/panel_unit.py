"""The unit that a panel draws one of its queries in."""

from dashgen.checks.pieces import DocumentQuery
from dashgen.checks.shapes import mapping, mappings, text
from dashgen.dsl.document import Json

_KEEP_VALUES = ("organize", "merge", "sortBy", "joinByField", "seriesToColumns", "filterFieldsByName", "limit")


def drawn_unit(query: DocumentQuery) -> tuple[Json, str] | None:
    """The mapping and key that hold the unit's id, or None if that cannot be told for certain."""
    if query.panel is None or query.model.get("hide") is True:
        return None
    panel = query.panel.model
    if any(step.get("id") not in _KEEP_VALUES for step in mappings(panel, "transformations")):
        return None
    kind = panel.get("type")
    if kind == "graph":
        axes = mappings(panel, "yaxes")
        moved = any("yaxis" in override for override in mappings(panel, "seriesOverrides"))
        return (axes[0], "format") if axes and not moved else None
    if kind == "singlestat":
        return panel, "format"
    if kind in ("heatmap", "table-old") or "styles" in panel:
        return None
    old = mapping(panel, "options", "fieldOptions", "defaults")
    defaults = mapping(panel, "fieldConfig", "defaults")
    return _overridden(query, panel, (defaults if "unit" in defaults else old, "unit"))


def _overridden(query: DocumentQuery, panel: Json, found: tuple[Json, str] | None) -> tuple[Json, str] | None:
    for override in mappings(mapping(panel, "fieldConfig"), "overrides"):
        for setting in mappings(override, "properties"):
            if setting.get("id") == "unit":
                applies = _applies(mapping(override, "matcher"), query, panel)
                found = None if applies is None else (setting, "value") if applies else found
    return found


def _applies(matcher: Json, query: DocumentQuery, panel: Json) -> bool | None:
    option, reference = text(matcher, "options"), text(query.model, "refId")
    if matcher.get("id") == "byFrameRefID" and not mappings(panel, "transformations"):
        return option == reference
    if matcher.get("id") != "byName":
        return None
    if query.model.get("format") != "table":
        legend = text(query.model, "legendFormat")
        return option == legend if legend not in ("", "__auto") and "{{" not in legend and "$" not in legend else None
    targets = [target for target in mappings(panel, "targets") if target.get("hide") is not True]
    names = ["Value" if len(targets) == 1 else f"Value #{reference}"]
    for step in mappings(panel, "transformations"):
        names.append(text(mapping(step, "options", "renameByName"), names[-1]) or names[-1])
    return option in names
