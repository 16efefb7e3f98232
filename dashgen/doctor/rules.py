"""Whether a server evaluates the generated rules."""

from collections.abc import Iterator, Sequence
from typing import Any

from dashgen.doctor.client import Client
from dashgen.doctor.finding import Affected, DoctorFinding, counted, severity_rank, some
from dashgen.doctor.queries import AlertOrPanel
from dashgen.dsl.document import Json
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.site import Site


def rule_findings(client: Client, rules: Sequence[AlertOrPanel], site: Site) -> Iterator[DoctorFinding]:
    """`rules` are those whose exporter the site has."""
    try:
        data = client.get("rules", exclude_alerts="true")
    except DashgenError as error:
        summary = f"Whether the rules are loaded is unknown: {str(error).rpartition(': ')[0]}."
        yield DoctorFinding(cause="rules-unknown", level="note", summary=summary)
        return
    loaded: dict[str, list[Json]] = {}
    for group in _objects(data, "groups"):
        # Another source's alert of the same name is not ours. Operators may put a prefix before the group's name.
        if site.uid("") in str(group.get("name")):
            for rule in _objects(group, "rules"):
                loaded.setdefault(str(rule.get("name")), []).append(rule)

    alerts = [item for item in rules if item.kind == "alert"]
    items = {item.name: item for item in sorted(alerts, key=lambda item: (severity_rank(item), item.name))}
    recorded = [item.name for item in rules if item.kind == "record"]
    wanted = list(dict.fromkeys((*items, *recorded)))
    if missing := [name for name in wanted if name not in loaded]:
        yield DoctorFinding(
            cause="rules-not-loaded",
            level="error" if items.keys() & missing else "warning",
            summary=f"This server has not loaded {len(missing)} of the {counted(len(wanted), 'generated rule')}.",
            details=[f"recording rules: {some(names)}" for names in [[n for n in missing if n not in items]] if names],
            fix="Build and apply the rules. Prometheus Operator loads only those that match its ruleSelector: "
            "set kubernetes.labels, such as {release: kube-prometheus-stack}. If a separate ruler evaluates them, "
            "check there.",
            affected=[Affected(items[name], False) for name in missing if name in items],
        )
    errors = {
        name: client.quote(rule.get("lastError") or "no reason given")
        for name in wanted
        for rule in loaded.get(name, ())
        if rule.get("health") == "err"
    }
    if errors:
        by_error = {error: [name for name in errors if errors[name] == error] for error in errors.values()}
        yield DoctorFinding(
            cause="rules-failing",
            level="error" if items.keys() & errors.keys() else "warning",
            summary=f"Evaluation fails for {counted(len(errors), 'generated rule')}.",
            details=[f"{some(names)}: {error}" for error, names in by_error.items()],
            fix="Apply a fresh build. If the error names a limit or a timeout, raise it, or shorten the queries "
            "with a catalog's version and selector.",
            affected=[Affected(items[name], False) for name in errors if name in items],
        )


def _objects(parent: Any, key: str) -> list[Json]:
    listed = parent.get(key) if isinstance(parent, dict) else None
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
