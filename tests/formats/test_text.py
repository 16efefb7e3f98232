"""The hand-tuned writers give what the plain ones would."""

import json
import random
from dataclasses import replace

import pytest
import yaml

from dashgen.render.formats import yaml_text as module
from dashgen.render.formats.dashboard_json import readable_json
from dashgen.render.formats.yaml_text import yaml_text
from tests.formats.building import default_documents

PIECES = [
    *map(chr, range(0x20, 0x7F)),
    *"\0\t\n\r\x1b\x7f\x85\xa0\u2028\u2029\ufeff\ufffeé加\U0001f525",
    *("---", "...", ": ", " #", "- ", "? ", "  ", " \n", "\n ", "\n\n", "<<", "''", "{{ $x }}"),
    *("null", "yes", "1e3", "08", "0x1F", "1:30", "2026-01-01", "sum by (node) (up)", "long " * 30),
    *"aZ" * 15,
    *["a\n  b"] * 5,  # the shortcut acts on indented lines
]
KEYS = ["panels", "targets", "templating", "annotations", "list", "fieldConfig", "overrides"]


def hostile_text(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(8)))


def texts():
    chance = random.Random(1)
    around = ("{}", "a{}b", "a {}b", "a{} b", "{}a b", "a b{}")
    return [form.format(piece) for piece in PIECES for form in around] + [hostile_text(chance) for _ in range(600)]


def in_every_position(text):
    return {text: [text, {"k": text, text: {}}], "after": text}


def test_yaml_is_the_same_without_the_shortcuts(monkeypatch):
    def written():
        return {text: yaml_text(in_every_position(text), text) for text in texts()}

    quick = written()
    for shortcut in ("analyze_scalar", "write_literal"):
        monkeypatch.delattr(module._Dumper, shortcut)
    assert [text for text, plain in written().items() if plain != quick[text]] == []


def test_yaml_reads_back_as_the_same_text():
    for text in texts():
        assert yaml.load(yaml_text(in_every_position(text)), yaml.CSafeLoader) == in_every_position(text)


def test_an_alerts_long_texts_are_folded_and_read_back_the_same():
    chance = random.Random(3)
    words = ["word", "{{ $labels.node }}", "{{- else }}", "#", "-", "a:", '"q"', "é", "|"]
    for piece in PIECES:
        text = " ".join([*chance.choices(words, k=20), piece, *chance.choices(words, k=20)])
        rule = {"alert": "A", "annotations": {"description": text}}
        written = yaml_text({"rules": [rule]})
        assert yaml.load(written, yaml.CSafeLoader) == {"rules": [rule]}
        assert not piece.isalnum() or max(map(len, written.splitlines())) <= 120


def hostile_value(chance, depth):
    size = range(chance.randrange(4))
    match chance.randrange(4) if depth else 0:
        case 0:
            return chance.choice([hostile_text(chance), None, True, False, 0, -1.5, 1e-9, 2**63])
        case 1:
            return [hostile_value(chance, depth - 1) for _ in size]
    return {chance.choice([*KEYS, hostile_text(chance)]): hostile_value(chance, depth - 1) for _ in size}


def test_readable_json_parses_back_to_the_model():
    chance, built = random.Random(2), default_documents().dashboards
    made_up = [replace(built[0], model={key: hostile_value(chance, 4) for key in KEYS}) for _ in range(300)]
    for dashboard in (*built, *made_up):
        # Compared as text, so that order counts and true is not 1.
        assert json.dumps(json.loads(readable_json(dashboard))) == json.dumps(dashboard.model)


def test_readable_json_refuses_a_number_that_json_lacks():
    with pytest.raises(ValueError, match="not JSON compliant"):
        readable_json(replace(default_documents().dashboards[0], model={"panels": [{"max": float("inf")}]}))
