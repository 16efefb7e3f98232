"""The labels that legends, annotations and templates print."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dashgen.checks.finding import Where
from dashgen.checks.pieces import DocumentQuery
from dashgen.checks.shapes import mapping, text
from dashgen.promql.errors import PromqlError
from dashgen.promql.template import Template, read_template

_PLACEHOLDER = re.compile(r"\{\{\s*+([a-zA-Z_]\w*+)\s*+\}\}")


class LabelUse(NamedTuple):
    label: str
    where: Where
    user: str  # such as: the legend


def template_texts(query: DocumentQuery) -> Iterator[tuple[Where, str]]:
    """An alert's labels and annotations."""
    for section in ("labels", "annotations"):
        holder = mapping(query.model, section)
        for key in holder:
            if "{{" in text(holder, key):
                yield query.where.at(holder, key), f"the {section[:-1]} {key}"


def templates(query: DocumentQuery) -> Iterator[tuple[Where, str, Template]]:
    for where, name in template_texts(query):
        try:
            yield where, name, read_template(where.holder[where.key])
        except PromqlError:
            continue  # alert-template reports it


def label_uses(query: DocumentQuery) -> Iterator[LabelUse]:
    if query.role == "alert":
        for where, name, template in templates(query):
            yield from (LabelUse(label, where, name) for label in template.labels)
    elif query.role == "annotation":
        yield from _placeholders(query, "titleFormat", "the title")
        yield from _placeholders(query, "textFormat", "the text")
    elif query.role == "panel" and query.model.get("format") != "table" and query.model.get("hide") is not True:
        yield from _placeholders(query, "legendFormat", "the legend")


def _placeholders(query: DocumentQuery, key: str, user: str) -> Iterator[LabelUse]:
    for label in _PLACEHOLDER.findall(text(query.model, key)):
        yield LabelUse(label, query.where.at(query.model, key), user)
