"""Markers outlive releases. If a test here fails, dashboards in users' Grafanas turn into conflicts."""

import hashlib

import pytest

from dashgen.push.marker import Ownership, content_hash, marked, ownership

MODEL = {
    "uid": "s-a",
    "title": " Café\ufeff ",
    "id": 7,
    "version": 3,
    "links": [],
    "time": {"from": None},
    "panels": [{"id": 1, "max": 100.0, "min": 0.5, "hide": False, "unit": "", "range": [None, 0]}],
}
CANONICAL = (
    rb'{"panels":[{"hide":false,"id":1,"max":100,"min":0.5,"range":[null,0],"unit":""}],'
    rb'"title":"Caf\u00e9","uid":"s-a"}'
)


def test_format_1_is_as_documented():
    digest = hashlib.sha256(CANONICAL).hexdigest()
    assert marked(MODEL, "s")["dashgen"] == {"format": 1, "site": "s", "uid": "s-a", "sha256": digest}


@pytest.mark.parametrize("change", [{"id": 2}, {"max": 101}, {"hide": 0}, {"unit": None}, {"range": [0, None]}])
def test_any_change_in_a_panel_changes_the_hash(change):
    assert content_hash(MODEL | {"panels": [MODEL["panels"][0] | change]}) != content_hash(MODEL)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"id": 99, "version": 12}, Ownership.UNEDITED),
        ({"refresh": "5s"}, Ownership.EDITED),
        ({"uid": "s-copy"}, Ownership.COPY),
        ({"dashgen": "yes"}, Ownership.UNMARKED),
        ({"dashgen": {"format": 2}}, Ownership.UNKNOWN_FORMAT),
        ({"dashgen": marked(MODEL, "t")["dashgen"]}, Ownership.OTHER_SITE),
    ],
)
def test_ownership(change, expected):
    stored = marked(MODEL, "s") | change
    assert ownership(stored, stored["uid"], "s") is expected
