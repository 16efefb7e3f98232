"""A program written against a release keeps working. The lists in each release's folder are never edited."""

import inspect
from pathlib import Path

import pytest

from tests.release import surface

RELEASE = Path(__file__).parent / "0.1.0"


def released(title):
    return (RELEASE / f"{title}.txt").read_text("utf-8").splitlines()


def signature(line):
    return inspect.signature(eval(f"lambda {line.partition('(')[2][:-1]}: None"))


def takes_every_call(new, old):
    """Whether the shortest and the longest calls that `old` took still work, with each value where it was."""
    parameters = old.parameters.values()
    by_position = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    by_keyword = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    required = {p.name for p in parameters if p.default is p.empty}
    unnamed = [None for name in by_position if name not in by_keyword]
    try:
        new.bind(*unnamed, **dict.fromkeys(by_keyword))
        new.bind(*unnamed, **dict.fromkeys(required.intersection(by_keyword)))
        placed = new.bind_partial(*by_position).arguments
    except TypeError:
        return False
    open_ended = {p.kind for p in parameters if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    same_places = all(placed.get(name) == name for name in by_position if name in by_keyword)
    return same_places and open_ended <= {p.kind for p in new.parameters.values()}


def broken(line):
    try:
        now = surface.describe(line.partition("(")[0])
    except LookupError:
        return f"{line} is gone"
    if "(" in line and not ("(" in now and takes_every_call(signature(now), signature(line))):
        return f"{line} became {now}"
    return None


def test_every_name_method_and_argument_remains():
    problems = list(filter(None, map(broken, released("python"))))
    assert not problems, "\n".join(problems)


def test_every_command_and_flag_remains():
    assert set(released("flags")) - set(surface.flags()) == set()


def test_every_alert_recorded_series_and_dashboard_uid_remains():
    assert set(released("built")) - set(surface.built_names()) == set()


@pytest.mark.parametrize("line", ["dashgen:Gone", "dashgen:Query.gone", "dashgen.metrics.gone:X", "dashgen:raw(gone)"])
def test_a_loss_is_noticed(line):
    assert broken(line)


@pytest.mark.parametrize(
    ("old", "new", "compatible"),
    [
        ("(a, b=0)", "(a, b=0, c=0, *, d=0)", True),
        ("(a, *, b)", "(a, b=0)", True),
        ("(a, /)", "(renamed, /)", True),
        ("(a)", "(renamed)", False),
        ("(a, b)", "(b, a)", False),
        ("(a, b=0)", "(a, c=0, b=0)", False),
        ("(a, b=0)", "(a, b)", False),
        ("(a, b=0)", "(a, *, b=0)", False),
        ("(a)", "(a, *, b)", False),
        ("(a, *more)", "(a)", False),
    ],
)
def test_which_changes_of_arguments_are_breaks(old, new, compatible):
    assert takes_every_call(signature(new), signature(old)) is compatible
