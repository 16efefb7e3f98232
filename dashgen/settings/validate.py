"""Gives each value the type that schema.json asks for, then validates the whole against it."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from dashgen.dsl.document import Json
from dashgen.dsl.suggest import suggest
from dashgen.inputs.text import quote
from dashgen.inputs.tree import Node
from dashgen.settings.problems import Keys, Problems

SCHEMA: Json = json.loads(files("dashgen.settings").joinpath("schema.json").read_text(encoding="utf-8"))

_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TYPE_TITLES = {"object": "a mapping of keys to values", "array": "a list"}
_CREDENTIAL = re.compile(r"token|password|secret|api_?key", re.IGNORECASE)


def validated(root: Node) -> Json:
    problems = Problems(root)
    data: Json = _typed(root, SCHEMA, (), problems)
    for error in Draft202012Validator(SCHEMA).iter_errors(data):
        _report(error, problems)
    problems.raise_any()
    return data


def _resolved(schema: Any) -> Json:
    if not isinstance(schema, dict):
        return {}
    return dict(SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]]) if "$ref" in schema else schema


def _typed(node: Node, schema: Json, keys: Keys, problems: Problems) -> Any:
    if not schema:
        return None  # under an unknown key, whose value is neither needed nor safe to show
    if isinstance(node.value, dict):
        return dict(_entries(node.value, schema, keys, problems))
    if isinstance(node.value, list):
        items = _resolved(schema.get("items"))
        return [_typed(item, items, (*keys, index), problems) for index, item in enumerate(node.value)]
    if node.value is None:
        return {} if schema["type"] == "object" else None
    text = node.value.replace("\n", "") if keys[-2:-1] == ("annotations",) else node.value
    if keys[-1:] != ("selector",) and keys and _has_control_character(text):
        problems.bad_value(keys, "holds a line break or another control character; remove it")
    return _scalar(node.value, schema["type"])


def _entries(nodes: dict[str, Node], schema: Json, keys: Keys, problems: Problems) -> Iterator[tuple[str, Any]]:
    properties = schema.get("properties", {})
    for key, node in nodes.items():
        child = _resolved(properties.get(key, schema.get("additionalProperties")))
        if _has_control_character(key):
            problems.at_key((*keys, key), f"the key {quote(key)} holds a control character; remove it")
        elif not (node.value is None and key in properties and child["type"] in ("object", "array")):
            yield key, _typed(node, child, (*keys, key), problems)  # an emptied section counts as absent


def _scalar(text: str, kind: str | list[str]) -> str | bool | float:
    """Text stays text wherever the schema allows it, so `2.10` and `08` are never numbers there."""
    if kind == "boolean":
        return _BOOLEANS.get(text.lower(), text)
    if kind in ("number", "integer") and _NUMBER.fullmatch(text) and math.isfinite(number := float(text)):
        # Adding 0.0 turns -0.0 into 0.0.
        return int(number) if kind == "integer" and number.is_integer() else number + 0.0
    return text


def _has_control_character(text: str) -> bool:
    return not text.isprintable() and any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") for c in set(text))


def _report(error: ValidationError, problems: Problems) -> None:
    keys: Keys = tuple(error.absolute_path)
    schema = _resolved(error.schema)
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        for key in instance:
            if key not in schema["properties"]:
                problems.at_key((*keys, key), f"unknown key {quote(key)}; {_fix_for_key(key, schema)}")
    elif "propertyNames" in error.absolute_schema_path:
        problems.at_key((*keys, instance), f"{quote(instance)} is not {schema['title']}")
    elif "enum" in schema:
        problems.bad_value(keys, f"is not allowed; {suggest(str(instance), schema['enum'])}")
    else:
        problems.bad_value(keys, f"is not {schema.get('title') or _TYPE_TITLES[schema['type']]}")


def _fix_for_key(key: str, schema: Json) -> str:
    if _CREDENTIAL.search(key):
        return "credentials come from the environment, such as GRAFANA_TOKEN, never from this file"
    if key in SCHEMA["properties"]:
        return "it belongs at the top level, without indentation"
    return suggest(key, schema["properties"])
