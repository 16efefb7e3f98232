import json
import random

import pytest

from dashgen.dsl.errors import DashgenError
from dashgen.dsl.regex import matches_empty
from dashgen.dsl.site import Matcher
from dashgen.promql.errors import PromqlError
from dashgen.promql.parse import parse, parse_any_version
from dashgen.promql.selector import parse_selector

NEEDS_A_LATER_PROMETHEUS = [
    "x[5]",
    "x > 5m",
    '{"a.b"}',
    'x{"a.b"="c"}',
    'sum by ("a.b") (x)',
    "a + fill(0) b",
    "limitk(1, x)",
    "histogram_avg(x)",
    "first_over_time(x[5m])",
    'sort_by_label(x, "a")',
    "x offset 0s",
    "rate(x[5m * 2])",
]
REGEXES = r"a** a++ a{1001} (?x) (?u) \u00e9 \p{Emoji} [[:foo:]] a)(b [\w-.] [[] \Qa.b\E \012 \w{500} a{ /api/{id} \d+"
REGEXES += r" (?=a) (a)\1 (a{100}){100} [z-a] (?i)drain.* (?P<n>a) []a] [^]a] a{2,1} \pL \p{Greek} x*? x*?? (|a) *a"
REGEXES += r" \C \\C [\C] \Q\C\E \Qa \p{Foo} [[:alpha:]-]+ \pL{1000} (?<=a)b (?P<n>a)(?P<n>b) \8 a\z a\Z"
DISPUTED = [
    *NEEDS_A_LATER_PROMETHEUS,
    *(f"x{{a=~{json.dumps(regex)}}}" for regex in REGEXES.split()),
    *["x[300y]", "1e400", 'x{a="1" or b="2"}', "ln(0)", "exp(Inf)", "anchored", "holt_winters(x[5m], 0.1, 0.1)"],
    *[r"x{a=~`\d\.`}", r'x{a="\d"}', '{a=~".*"}', '{a=~".+"}', "rate(x)", "sum(x[5m])", "1 > 2", "x +", "", "sum(x"],
    *["x[1e30]", "x offset NaN", "x offset Inf", "x @ -1", "x[1e19]", "x[0s]", "x[1m1h]", "x[1.5m]", "x[5m:]"],
    *['x{a="1",}', "x{,}", 'x{a="}" # "\n}', "x # {[\n+ 1", "0x1f + 1e-3", "x\u00a0+ 1", 'x{__name__="y"}', "x{a=b}"],
    *['label_replace(m, "a", "$1", "b", "(")', 'label_replace(m, "a-b", "", "", "")', 'count_values("a b", m)'],
    *(
        f"max by (a) (x){after}"
        for after in ("[5m]", "[5m:]", " offset 5m", " @ 5", '{a="b"}', "{}", " by (a)", "or x")
    ),
    *[
        "sum by (max by (a) (x)) (x)",
        "xmax by (a) (x)",
        'max by (a) (x{a=")"} # )\n)',
        "max by (a) (x))",
        "__piece0[5m]",
    ],
    *["SUM(x) BY (a)", "x offset -5m", "x[5m] @ start()", "offset_total", "x{a='\\''}", 'x{a="\\\'"}', "a:b:c1m"],
]


def accepted_by(server, query):
    try:
        server.query(query)
    except DashgenError:
        return False
    return True


def accepted(query):
    try:
        parse(query)
    except PromqlError:
        return False
    return True


def agrees(server, query):
    """The parser takes what Prometheus 2.42 takes. Prometheus 3 takes more."""
    ours, theirs = accepted(query), accepted_by(server, query)
    return ours == theirs or (theirs and server.major_version >= 3)


def test_accepts_just_what_prometheus_accepts(server, capfd):
    removed = ["holt_winters(x[5m], 0.1, 0.1)"] if server.major_version >= 3 else []
    assert [query for query in DISPUTED if not agrees(server, query)] == removed
    assert "panicked" not in capfd.readouterr().err


def test_random_regexes_agree_with_prometheus(server):
    rng = random.Random(2)
    pieces = [*"ab()()[]|*+?^$.-\\{}", "{2}", "{0,3}", "(?:", "(?i)", r"\d", r"\b", r"\.", "[:alpha:]", r"\x41", r"\Q"]
    valid = 0
    for _ in range(1200):
        regex = "".join(rng.choices(pieces, k=rng.randint(1, 6))).replace("$a", "a").replace("$b", "b")
        if "${" in regex or "[[a" in regex or "[[b" in regex:
            continue  # Grafana's variables
        query = f"n{{missing=~{json.dumps(regex)}}}"
        assert agrees(server, query), regex
        if accepted(query):
            valid += 1
            assert matches_empty(regex) == bool(server.query(query)), regex
    assert valid > 300


@pytest.mark.parametrize("query", NEEDS_A_LATER_PROMETHEUS)
def test_later_syntax_is_noted_and_still_read(query):
    assert parse_any_version(query).newer


@pytest.mark.parametrize(
    "query",
    [
        "rate(x[$__rate_interval] offset $__range) / $__range_s",
        "max_over_time(x[${window}:$__interval])",
        "increase(x[[[interval]]]) + increase(x[${__range_s}s])",
        'topk($n, sum by ($label, a) (x{$filter, $key="1", b=~"${v:regex}", c=$quoted})) > $limit',
        'node_${kind}_total + $metric{a="1"}',
        "sum($metric)",
    ],
)
def test_grafana_variables_are_filled_in(query):
    assert parse(query).variables


@pytest.mark.parametrize(("query", "certain"), [("a $op b", False), ("$function(x)", False), ("sum(x > $t", True)])
def test_a_variable_can_hide_the_shape_of_a_query(query, certain):
    with pytest.raises(PromqlError) as caught:
        parse(query)
    assert caught.value.certain == certain


@pytest.mark.parametrize(
    "query",
    [
        "(" * 50_000 + "x" + ")" * 50_000,
        "+".join("x" * 4000),
        "-" * 5000 + "x",
        "abs(" * 250 + "x" + ")" * 250,
        "x" * 1_000_001,
        "x" + "[1m:]" * 3000,
        " or ".join(["(" + "+".join("x" * 90) + ")"] * 100),
    ],
    ids=range(7),
)
def test_oversized_queries_are_refused_before_the_library_sees_them(query):
    with pytest.raises(PromqlError, match="than") as caught:
        parse(query)
    assert not caught.value.certain


def test_the_limits_are_generous():
    assert len(parse("abs(" * 199 + "x" + ")" * 199).nodes) == 200
    assert (
        len(parse(" or ".join(f"max by (a) (rate(x{n}[5m]) * 2)" for n in range(150))).nodes) == 150 * 4 + 149 + 1
    )  # the number 2 is one node


@pytest.mark.parametrize("text", ['job="x", env=~`a\\d,}`', ' { job = "x" , env =~ "a\\\\d,}", } '])
def test_a_selector_is_read_with_or_without_braces(text):
    assert parse_selector(text) == (Matcher("job", "=", "x"), Matcher("env", "=~", "a\\d,}"))


@pytest.mark.parametrize(
    "text",
    ["job=x", 'up{job="x"}', 'job="x"} or up{a="b"', 'a=~"("', 'a="b', "$v", '"a.b"="c"', 'a="\ud800"', ",", "a"],
)
def test_a_bad_selector_is_refused(text):
    with pytest.raises(PromqlError):
        parse_selector(text)
