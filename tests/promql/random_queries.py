"""Random valid queries over three small metrics."""

from itertools import product

LABELS = {"m": ("a", "b", "c"), "n": ("a", "b"), "h": ("a", "d", "le")}
SERIES = [
    (name, dict(zip(labels, values, strict=True)), lambda seconds, start=index: 1000 + start + seconds)
    for name, labels in LABELS.items()
    for index, values in enumerate(product(*(("1", "+Inf") if label == "le" else ("x", "y") for label in labels)))
]
NAMES = ("a", "b", "c", "d", "e", "le")


def random_query(rng, depth):
    def labels():
        return ", ".join(rng.sample(NAMES, rng.randint(0, 3)))

    def selector():
        return rng.choice(list(LABELS)) + rng.choice(["", "", '{a="x"}', '{b!="x"}', '{e=""}', '{a=~"x|"}'])

    def inner():
        return random_query(rng, depth - 1)

    def grouping():
        return rng.choice(["", f"by ({labels()})", f"without ({labels()})"])

    def matching():
        return rng.choice(["", f"on ({labels()})", f"ignoring ({labels()})"])

    def many_to_one():
        included = rng.choice(["", "b", "d", "c, e"])
        many, one = inner(), f"topk by (a) (1, {inner()})"
        op = rng.choice(["*", ">=", "== bool"])
        if rng.random() < 0.5:
            return f"({many} {op} on (a) group_left ({included}) {one})"
        return f"({one} {op} on (a) group_right ({included}) {many})"

    def relabel():
        rule = rng.choice(['"k", "", ""', '"$1", "a", "(.+)"', '"$1", "c", "(.*)"', '"k", "b", "x"', '"", "", ""'])
        return f'label_replace({inner()}, "{rng.choice(NAMES)}", {rule})'

    if depth == 0:
        return selector()
    forms = [
        lambda: f"{rng.choice(['sum', 'max', 'count', 'group'])} {grouping()} ({inner()})",
        lambda: f"{rng.choice(['topk', 'quantile'])} {grouping()} (1, {inner()})",
        lambda: f'count_values {grouping()} ("{rng.choice(NAMES)}", {inner()})',
        lambda: f"({inner()} {rng.choice(['+', '>=', '<= bool', 'and', 'or', 'unless'])} {matching()} {inner()})",
        lambda: rng.choice(["({} * 2)", "(-1 < {})", "(-{})", "abs({})", "max_over_time({}[2m:1m])"]).format(inner()),
        lambda: rng.choice(["histogram_quantile(0.5, {})", "vector(scalar({}))", "timestamp({})"]).format(inner()),
        lambda: rng.choice(["rate({}[2m])", "quantile_over_time(0.5, {}[2m])"]).format(selector()),
        lambda: rng.choice(['absent(z{a="x", b=~"y"})', 'absent(sum(z{a="x"}))', 'absent_over_time(z{c="x"}[1m])']),
        lambda: f'label_join({inner()}, "{rng.choice(NAMES)}", "", "a", "d")',
        many_to_one,
        relabel,
    ]
    return rng.choice(forms)()
