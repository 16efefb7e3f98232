"""Output that Grafana, Prometheus or Kubernetes would refuse or misread."""

import json
import math
from collections.abc import Hashable, Iterator
from functools import cache
from importlib import resources
from typing import Any

import jsonschema

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Problem, Where
from dashgen.checks.pieces import rules_of, variables_of
from dashgen.checks.shapes import mapping, named, text
from dashgen.dsl.document import Json
from dashgen.promql.errors import excerpt

_OF_SHAPE = frozenset({"type", "required", "properties", "items", "description"})  # keywords that read no text


def _run(context: CheckContext) -> Iterator[Problem]:
    for dashboard, panels in zip(context.documents.dashboards, context.panels, strict=True):
        model = dashboard.model
        whole = Where(dashboard, ("dashboard",), named("dashboard", text(model, "title")), model, "uid")
        yield from _validate("dashboard", whole)
        for where in variables_of(dashboard):
            yield from _validate("variable", where)
        for panel in panels:
            yield from _validate("panel", panel.where)
            units = [mapping(panel.model, "fieldConfig", "defaults").get("unit")]
            units += [setting.get("value") for setting in panel.overrides if setting.get("id") == "unit"]
            for unit in filter(None, units):
                yield from _validate("unit", panel.where, unit)
    for document in context.documents.rules:
        for group in document.groups:
            name = text(group, "name")
            yield from _validate("group", Where(document, ("rule", name, 0), named("group", name), group, "name"))
        for where in rules_of(document):
            yield from _validate("rule", where)


def _validate(kind: str, where: Where, part: object = None) -> Iterator[Problem]:
    for error in _validator(kind).iter_errors(part or where.holder):
        path = ".".join(map(str, error.absolute_path)) or f"the {kind}"
        wanted = (
            error.schema.get("description") if error.validator not in ("required", "additionalProperties") else None
        )
        reason = f"{path} is {excerpt(str(error.instance), 60)}" if wanted else f"{path}: {error.message[:200]}"
        yield Problem(where, reason, f"it must be {wanted}" if wanted else f"correct the {kind}")


def _as_read(value: object, schema: Any) -> Hashable:
    """What the schema reads of a value. Of two values that give the same, both are valid or neither is."""
    if not (isinstance(schema, dict) and _OF_SHAPE.issuperset(schema)):
        return repr(value)
    if isinstance(value, dict):
        inner = schema.get("properties", {})
        return dict, *[(key, key in inner and _as_read(item, inner[key])) for key, item in value.items()]
    if isinstance(value, list):
        return list, frozenset([_as_read(item, schema["items"]) for item in value] if "items" in schema else ())
    return str if isinstance(value, str) else repr(value)


@cache
def _validator(kind: str) -> Any:
    def max_bytes(validator: Any, limit: int, instance: Any, schema: Json) -> Iterator[Any]:
        if isinstance(instance, str) and len(instance.encode(errors="replace")) > limit:
            yield jsonschema.ValidationError(f"is longer than {limit} bytes")

    def finite(validator: Any, wanted: bool, instance: Any, schema: Json) -> Iterator[Any]:
        if isinstance(instance, float) and not math.isfinite(instance):
            yield jsonschema.ValidationError(f"{instance} is not a finite number")

    passed: set[tuple[int, Hashable]] = set()

    def properties(validator: Any, schemas: Json, instance: Any, schema: Json) -> Iterator[Any]:
        """As jsonschema's own, but panels repeat most of their shapes, and each is validated once."""
        for name in filter(instance.__contains__, schemas) if isinstance(instance, dict) else ():
            key = (id(schemas[name]), _as_read(instance[name], schemas[name]))
            if key not in passed:
                errors = list(validator.descend(instance[name], schemas[name], path=name, schema_path=name))
                passed.update(() if errors else [key])
                yield from errors

    schema = json.loads(resources.files(__package__).joinpath(f"{kind}.schema.json").read_bytes())
    del schema["$schema"]  # or jsonschema would go back to its stock validator for each subschema
    extend: Any = jsonschema.validators.extend
    return extend(jsonschema.Draft7Validator, {"maxBytes": max_bytes, "finite": finite, "properties": properties})(
        schema
    )


CHECK = Check("schema", _run, in_lint=None)
