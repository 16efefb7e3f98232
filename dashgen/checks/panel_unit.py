"""The unit that a panel draws one of its queries in."""

from dashgen.checks.pieces import DocumentQuery
from dashgen.checks.shapes import mapping, mappings, text
from dashgen.dsl.document import Json

_KEEP_VALUES = ("organize", "merge", "sortBy", "joinByField", "seriesToColumns", "filterFieldsByName", "limit")
RENAME_BY_REGEX = "renameByRegex"


def drawn_unit(query: DocumentQuery) -> tuple[Json, str] | None:
    """The mapping and key that hold the unit's id, or None if that cannot be told for certain."""
    if query.panel is None or query.model.get("hide") is True:
        return None
    panel = query.panel.model
    if any(step.get("id") not in (*_KEEP_VALUES, RENAME_BY_REGEX) for step in mappings(panel, "transformations")):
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
    steps = [step.get("id") for step in mappings(panel, "transformations")]
    names = {"byName": None if RENAME_BY_REGEX in steps else _field_names(query, panel)}
    if all(step == RENAME_BY_REGEX for step in steps):
        names["byFrameRefID"] = [text(query.model, "refId")]
    for override in mappings(mapping(panel, "fieldConfig"), "overrides"):
        for setting in mappings(override, "properties"):
            if setting.get("id") == "unit":
                matcher = mapping(override, "matcher")
                own = names.get(text(matcher, "id"))
                found = None if own is None else (setting, "value") if text(matcher, "options") in own else found
    return found


def _field_names(query: DocumentQuery, panel: Json) -> list[str] | None:
    """What an override can call the query's field, or None if that depends on the data."""
    if query.model.get("format") != "table":
        legend = text(query.model, "legendFormat")
        return [legend] if legend not in ("", "__auto") and "{{" not in legend and "$" not in legend else None
    targets = [target for target in mappings(panel, "targets") if target.get("hide") is not True]
    names = ["Value" if len(targets) == 1 else f"Value #{text(query.model, 'refId')}"]
    for step in mappings(panel, "transformations"):
        names.append(text(mapping(step, "options", "renameByName"), names[-1]) or names[-1])
    return names
