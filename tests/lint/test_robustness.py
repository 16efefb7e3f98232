"""No input may crash lint."""

import base64
import copy
import gzip
import json
import random

import pytest

from dashgen.dsl.site import Site
from dashgen.lint import formats
from dashgen.lint.files import Input
from dashgen.lint.run import lint
from tests.checks.faults import FAULTS
from tests.checks.samples import CATALOG
from tests.lint.samples import RULES, dashboard, indented, kinds, panel, rules

DOCUMENTS = [
    getattr(piece, "model", None) or {"groups": piece.groups}
    for faults in FAULTS.values()
    for fault in faults
    for piece in fault.planted
    if not isinstance(piece, Site)
]
JUNK = [None, True, 0, -1.5, 1e308, "", "{{", "$", "\ud800", "\0", [], [None], [[]], [{}], {}, {"id": []}, "unit"]
WORDS = [
    *"()(){}[],,+-*/^<>@:\"'`#$\\\n",
    *["acme_busy", "acme_used", "acme_fault", "acme_throttled[5m]", "rate(", "sum(", "topk(", "absent(", "by (", "or"],
    *["unless", "on (", "group_left", "bool", "==", "offset", "1e30", "0", "100", "NaN", "Inf", "5m", "$v", "[[v]]"],
    *['{a=~"', '"a"', "label_replace(", "count_values(", "quantile_over_time(", "vector(", "time()", "\u00e9", "0x"],
]


def linted(path, data):
    path.write_bytes(data)
    report = lint([Input(str(path), named=True)], [CATALOG], Site())
    last_line = data.count(b"\n") + data.count(b"\r") + 2
    for finding in report.findings:
        assert 1 <= finding.origin.line <= last_line
        assert "\n" not in formats.as_annotation(finding)
        formats.as_text(finding).encode()
    assert len(json.loads(formats.as_json(report.findings))) == len(report.findings)
    return report


def slots(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from slots(item)


def test_any_value_in_any_place(tmp_path):
    rng = random.Random(1)
    checks = set()
    for _ in range(700):
        document = copy.deepcopy(rng.choice(DOCUMENTS))
        for holder, key in rng.sample(list(slots(document)), 2):
            holder[key] = copy.deepcopy(rng.choice(JUNK))
        checks |= {finding.check for finding in linted(tmp_path / "a.json", json.dumps(document).encode()).findings}
    assert len(checks) > 14  # the damage leaves enough for the checks to run on


def test_any_damage_to_the_bytes(tmp_path):
    rng = random.Random(2)
    sources = [RULES, "data:\n  a.json: |\n" + indented(dashboard("up"), 4), json.dumps(dashboard("up"), indent=1)]
    pieces = [
        *(bytes([byte]) for byte in b"{}[]:,&*!|>\"'\\\t\r\n-?%\0\xff"),
        b"&a ",
        b"*a",
        b"<<: ",
        b"!!int ",
        b"---\n",
    ]
    readable = 0
    for _ in range(700):
        data = bytearray(rng.choice(sources).encode())
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(data))
            data[start : start + rng.randint(0, 4)] = rng.choice(pieces)
        readable += linted(tmp_path / "a", bytes(data)).queries
    assert 50 < readable < 650


def test_any_query_or_template(tmp_path, capfd):
    rng = random.Random(3)
    texts = [rng.choice(["", " "]).join(rng.choices(WORDS, k=rng.randint(1, 7))) for _ in range(4000)]
    alerts = [{"alert": "A", "expr": text, "annotations": {"a": "{{" + text + "}}"}} for text in texts]
    document = [{"panels": [panel(text, "percent", "{{a}}") for text in texts]}, {"groups": [{"rules": alerts}]}]
    assert linted(tmp_path / "a.json", json.dumps(document).encode()).queries > 200
    assert capfd.readouterr().err == ""


def alias_bomb():
    levels = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    return "a0: &a0 x\n" + "".join(levels)


@pytest.mark.parametrize(
    ("name", "make", "says"),
    [
        ("a.json", lambda: "[" * 200_000, "nests too deeply"),
        ("a.yaml", lambda: "a: " + "[" * 200_000, "nest"),
        ("a.yaml", alias_bomb, "aliases"),
        ("a.yaml", lambda: "&a [*a]", "no finished anchor"),
        ("a.yaml", lambda: "a: &a0 x\n" + "".join(f"a: &a{n + 1} [*a{n}]\n" for n in range(1500)), "nested too deeply"),
        ("a.yaml", lambda: "a:\n\tb: 1", "a tab indents"),
        ("a.json", lambda: "1" * 5000, "too long"),
        ("a.json", lambda: " " * (17 << 20), "16 MB"),
        ("a.json", lambda: "", "not valid JSON"),
        ("a.yaml", lambda: b"\x89PNG\r\n\x1a\n\0\0", "control character"),
        ("a.yaml", lambda: b"gzipJson: " + base64.b64encode(gzip.compress(b" " * (17 << 20), 1)), "unpacks"),
    ],
)
def test_oversized_and_broken_files_are_named(found, name, make, says):
    (finding,) = found(make(), name=name)
    assert kinds([finding]) == [("input", "error")]
    assert says in finding["reason"]


def test_a_query_past_the_limits_is_not_called_wrong(found):
    assert kinds(found(rules(" or ".join(["up == 0"] * 3000)))) == [("syntax", "warning")]
