"""Fills in the tables between `<!-- generated: ... -->` and `<!-- end -->` in docs/. Run it with `make docs`."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from dashgen.build.load import Project, assemble
from dashgen.dsl.alert import PLACEHOLDER, Alert
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.site import Site
from dashgen.render.alert_text import amount
from scripts.signatures import signatures

DOCS = Path(__file__).resolve().parents[1] / "docs"
_SECTION = re.compile(r"(<!-- generated: (\w+) ?(\w*) -->\n).*?(<!-- end -->)", re.DOTALL)


def filled(text: str, project: Project) -> str:
    tables = {"metrics": _metrics, "alerts": _alerts, "dashboards": _dashboards, "signatures": lambda *_: signatures()}
    return _SECTION.sub(lambda found: f"{found[1]}{tables[found[2]](project, found[3])}\n{found[4]}", text)


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (heading, ["---"] * len(heading), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _metrics(project: Project, name: str) -> str:
    metrics = next(catalog.metrics for catalog in project.catalogs if catalog.name == name)
    blocks = []
    for group in dict.fromkeys(metric.group for metric in metrics):
        rows = [_metric_row(metric) for metric in metrics if metric.group == group]
        blocks += [f"### {group or name} ({len(rows)})", _table(("name", "kind", "unit", "hardware", "meaning"), rows)]
    return "\n\n".join(blocks)


def _metric_row(metric: MetricFacts) -> tuple[str, ...]:
    member = f"<{metric.family.label}>" if metric.family else ""
    spellings = {exposed.spelling.format(member): exposed for exposed in metric.exposed}
    names = (f"`{name}`" + (f" (from {exposed.since})" if exposed.since else "") for name, exposed in spellings.items())
    units = dict.fromkeys(exposed.unit.name for exposed in spellings.values())
    return "<br>".join(names), metric.kind, "<br>".join(units), metric.hardware.text, metric.help


def _alerts(project: Project, _: str) -> str:
    heading = ("alert", "severity", "for", "threshold", "summary")
    files = dict.fromkeys(alert.file for alert in project.alerts)
    return "\n\n".join(
        f"### rules/{file}.yaml\n\n" + _table(heading, (_alert_row(a) for a in project.alerts if a.file == file))
        for file in files
    )


def _alert_row(alert: Alert) -> tuple[str, ...]:
    bound = alert.bound
    threshold = f"`{bound.op}` {amount(bound.threshold.value, bound.unit)}" if bound else ""
    wait = alert.for_at(Site())
    link = f"[{alert.name}](../out/runbooks/{alert.name}.md)"
    return link, alert.severity, wait, threshold, PLACEHOLDER.sub(_named, alert.summary)


def _named(placeholder: re.Match[str]) -> str:
    return "*meaning*" if placeholder[2] else f"*{placeholder[1]}*"


def _dashboards(project: Project, _: str) -> str:
    rows = ((f"`{project.site.uid(each.name)}`", each.title, each.description) for each in project.dashboards)
    return _table(("uid", "title", "answers"), rows)


def main() -> None:
    project = assemble(Site())
    for path in sorted(DOCS.rglob("*.md")):
        text = path.read_text(encoding="utf-8")
        if (new := filled(text, project)) != text:
            path.write_text(new, encoding="utf-8")


if __name__ == "__main__":
    main()
