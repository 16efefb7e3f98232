import pytest

from dashgen.cli.push_diff import diff_lines
from dashgen.push.diff import differences
from tests.push.world import dashboard, panel


def lines(old, new):
    return list(diff_lines(differences(old, new)))


def test_changes_are_named_by_panel_also_inside_collapsed_rows():
    old, new = dashboard("u", "T") | {"id": 4, "version": 9}, dashboard("u", "T", "sum(up)") | {"refresh": "1m"}
    new["panels"][1]["panels"] = [panel(4, "Clocks")]
    new["templating"]["list"].append({"name": "node"})
    assert lines(old, new) == [
        '~ dashboard "T"',
        "    refresh: (none) -> 1m",
        '+ variable "node"',
        '~ panel "Power"',
        "    targets[0].expr: up -> sum(up)",
        '+ panel "Clocks"',
        '- panel "Temperature °C"',
    ]


def test_an_inserted_panel_does_not_make_the_renumbered_ones_look_changed():
    def board(titles):
        return {"panels": [panel(number, title, title) for number, title in enumerate(titles)]}

    assert lines(board("abcd"), board("Xabcd")) == ['+ panel "X"', '~ moved or resized: "a", "b", "c" and 1 more']


def test_a_renamed_panel_is_one_change():
    assert lines({"panels": [panel(1, "Old")]}, {"panels": [panel(1, "New")]}) == [
        '~ panel "New"',
        "    title: Old -> New",
    ]


def test_a_long_query_is_shown_from_just_before_the_change_and_ahead_of_ui_defaults():
    defaults = dict.fromkeys("abcdefgh", 1)
    old, new = panel(1, "P", "x" * 200 + "[5m]", **defaults), panel(1, "P", "x" * 200 + "[9m]")
    shown = lines({"panels": [old]}, {"panels": [new]})
    assert shown[1:4] == ["    targets[0].expr:", f"      - ...{'x' * 29}[5m]", f"      + ...{'x' * 29}[9m]"]
    assert shown[-1] == "    and 3 more"


@pytest.mark.parametrize(
    "old", [{}, {"panels": "?", "templating": [1]}, {"panels": [1, {"title": [1], "id": {"a": 1}}]}, {"elements": [1]}]
)
def test_the_servers_copy_may_have_any_shape(old):
    assert '+ panel "Power"' in lines(old, dashboard("u", "T"))
