"""An alert's runbook, as Markdown."""

import re

from dashgen.dsl.alert import PLACEHOLDER, Alert
from dashgen.dsl.site import Site
from dashgen.expr.text import matcher_list
from dashgen.promql.strings import without_strings
from dashgen.render.alert_settings import exclusions, labels
from dashgen.render.alert_text import amount

_HELPERS = "A name with a colon is a helper series, whose rule stands in the rule files."


def render_runbook(alert: Alert, expr: str, site: Site) -> str:
    book, wait = alert.runbook, alert.for_at(site)
    varying = (label for label in ("cluster", *labels(alert, site)) if label.islower())
    shown = dict.fromkeys((*varying, *sorted({*site.alert_labels, *site.alert(alert.name).labels})))
    facts = [
        f"- Severity: {alert.severity_at(site)}",
        f"- Fires: {f'after {wait}' if wait else 'at once'}",
        *_threshold_lines(alert, site),
        f"- Labels: {', '.join(f'`{label}`' for label in shown)}",
        *(f"- Not raised for: {_escaped(matcher_list(exclusion))}" for exclusion in exclusions(alert, site)),
    ]
    commands = " ".join((*book.diagnose, book.remedy))
    notes = [note for each in alert.when.exporters for name, note in each.runbook_notes.items() if name in commands]
    helpers = [_HELPERS] if re.search(r"\w:[a-z]", without_strings(expr)) else []
    sections = {
        "Meaning": book.meaning,
        "Impact": book.impact,
        "Diagnose": "\n\n".join([_fenced("sh", "\n".join(book.diagnose)), *notes]),
        "Remedy": book.remedy,
        "Where the threshold comes from": book.source,
        "Query": "\n\n".join([_fenced("promql", expr), *helpers]),
    }
    summary = PLACEHOLDER.sub(lambda found: "`<meaning>`" if found[2] else f"`<{found[1]}>`", alert.summary)
    blocks = [f"# {alert.name}", summary, "\n".join(facts), *(f"## {h}\n\n{text}" for h, text in sections.items())]
    return "\n\n".join(blocks) + "\n"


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


def _fenced(language: str, code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"
