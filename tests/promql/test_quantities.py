import pytest

from dashgen.dsl import units
from dashgen.promql.parse import parse
from dashgen.promql.quantities import Values, quantity_of

UNITS = {
    "mib": units.MEBIBYTES,
    "bytes": units.BYTES,
    "percent": units.PERCENT,
    "ratio": units.RATIO,
    "ns": units.NANOSECONDS,
    "mj": units.MILLIJOULES,
    "watts": units.WATTS,
    "mbits": units.MEGABITS_PER_SECOND,
}


def scales(query):
    tree = parse(query)
    values = Values(tree, lambda s: quantity_of(UNITS.get(s.names[0], units.NONE), s.names[0]))
    return [(quantity.dimension, pytest.approx(quantity.factor)) for quantity in values.of[tree.root]]


@pytest.mark.parametrize(
    ("query", "dimension", "factor"),
    [
        ("sum(mib) * 1024 * 1024", "bytes", 1),
        ("bytes / 2 ^ 30", "bytes", 2**30),
        ("avg(percent or ratio * 100) * 0.01", "ratio", 1),
        ("100 * mib / (mib + mib)", "ratio", 0.01),
        ("1 / (1 + mib / mib)", "ratio", 1),
        ("100 - percent", "ratio", 0.01),
        ("mib / bytes", "ratio", 2**20),
        ("rate(ns[5m]) / 1e9", "ratio", 1),
        ("rate(mj[5m]) / 1000", "power", 1),
        ("increase(mj[1h]) / 3.6e9", "energy", 3.6e6),
        ("sum(percent) / count(percent)", "ratio", 0.01),
        ("watts or mib * 0 or vector(0)", "power", 1),
        ("watts > 5 and on (a) mib", "power", 1),
        ("quantile_over_time(0.9, watts[1h])", "power", 1),
        ("mbits", "bytes/time", 125_000),
    ],
)
def test_known(query, dimension, factor):
    assert scales(query) == [(dimension, factor)]


def test_each_branch_of_an_or_keeps_its_scale():
    assert scales("percent or ratio") == [("ratio", 0.01), ("ratio", 1)]


@pytest.mark.parametrize(
    "query",
    [
        "other",
        "watts * other",
        "watts * 0.12",
        "watts * $price",
        "sum(percent) / 8",
        "sum_over_time(watts[1h])",
        "watts > bool 5",
        "watts + 10",
        "mib + bytes",
        "watts / 0",
        "watts * 1e300 * 1e300",
        "watts * (0 ^ -1)",
    ],
)
def test_unknown(query):
    assert scales(query) == []
