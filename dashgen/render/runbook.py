"""An alert's runbook, as Markdown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from dashgen.dsl.alert import PLACEHOLDER, Alert
from dashgen.dsl.query import Labels
from dashgen.dsl.site import Site
from dashgen.expr.text import matcher_list
from dashgen.promql.strings import without_strings
from dashgen.render.alert_settings import exclusions, fixed_labels, labels
from dashgen.render.alert_text import amount

_HELPERS = "A name with a colon is a helper series, whose rule stands in the rule files."
_AT_ONCE = "as soon as the query below has a result"
_DELAY = "The query itself can take minutes to show a fault."


def render_runbook(
    alert: Alert, expr: str, site: Site, helpers: Mapping[str, str] | None = None, carried: Labels = ()
) -> str:
    """`helpers` has the rules of the series that hold its condition, and `carried` the labels of its results."""
    book, wait = alert.runbook, alert.for_at(site)
    own = (label for label in (site.cluster_label, *site.keep_labels) if label in carried)
    shown = dict.fromkeys(("cluster", *labels(alert, site), *own, *fixed_labels(alert, site)))
    facts = [
        f"- Severity: {alert.severity_at(site)}",
        f"- Fires: {f'when the query below has had a result for {wait}' if wait else _AT_ONCE}. {_DELAY}",
        *_threshold_lines(alert, site),
        f"- Labels: {_label_list(shown)}",
        *(f"- Not raised for: {_code(matcher_list(exclusion))}" for exclusion in exclusions(alert, site)),
    ]
    commands = " ".join((*book.diagnose, book.remedy))
    notes = [note for each in alert.when.exporters for name, note in each.runbook_notes.items() if name in commands]
    sections = {
        "Meaning": book.meaning,
        "Impact": book.impact,
        "Diagnose": "\n\n".join([_fenced("sh", "\n".join(book.diagnose)), *notes]),
        "Remedy": book.remedy,
        "Where the threshold comes from": book.source,
        "Query": "\n\n".join(_query_blocks(alert, expr, helpers or {})),
    }
    summary = PLACEHOLDER.sub(lambda found: "`<meaning>`" if found[2] else f"`<{found[1]}>`", alert.summary)
    blocks = [f"# {alert.name}", summary, "\n".join(facts), *(f"## {h}\n\n{text}" for h, text in sections.items())]
    return "\n\n".join(blocks) + "\n"


def _label_list(names: Iterable[str]) -> str:
    """An alert has just one of two labels that differ only in case, and `exclude` must name that one."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in names:
        spellings[name.lower()].append(f"`{name}`")
    return ", ".join(
        f"{' or '.join(each)} (as your exporter spells it)" if len(each) > 1 else each[0] for each in spellings.values()
    )


def _query_blocks(alert: Alert, expr: str, helpers: Mapping[str, str]) -> Iterator[str]:
    yield _fenced("promql", expr)
    for name, rule in helpers.items():
        yield f"`{name}` is recorded from:"
        yield _fenced("promql", rule)
    if re.search(r"\w:[a-z]", without_strings(expr)):
        metrics = ", ".join(dict.fromkeys(f"`{metric.name}`" for metric in alert.when.metrics))
        yield f"{_HELPERS} The metrics behind this alert are {metrics}." if metrics else _HELPERS


def _threshold_lines(alert: Alert, site: Site) -> list[str]:
    bound = alert.bound
    if bound is None:
        return []
    value = bound.value(site, alert.name)
    note = f"set `alerts.{alert.name}.threshold` in the settings to change it"
    if value != bound.threshold.value:
        note = f"from the settings; the default is {amount(bound.threshold.value, bound.unit)}"
    own = site.alert(alert.name)
    models = " for other models" if own.models else ""
    return [
        f"- Threshold: `{bound.op}` {amount(value, bound.unit)} ({note})",
        *(f"  - {_escaped(name)}: {amount(value, bound.unit)}" for name, value in sorted(own.models.items())),
        *(
            f"  - In cluster {_escaped(name)}{models}: {amount(value, bound.unit)}"
            for name, value in sorted(own.clusters.items())
        ),
    ]


def _escaped(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))


def _code(matchers: str) -> str:
    """They start with a label and end with a quote, so no backtick of theirs touches the fence."""
    fence = _fence(matchers, 1)
    return f"{fence}{' '.join(matchers.splitlines())}{fence}"


def _fenced(language: str, code: str) -> str:
    fence = _fence(code, 3)
    return f"{fence}{language}\n{code}\n{fence}"


def _fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])
