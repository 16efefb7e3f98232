"""Whether a server evaluates the generated rules, as they were built."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from dashgen.build.load import Project
from dashgen.doctor.client import Client
from dashgen.doctor.finding import Affected, DoctorFinding, counted, severity_rank, some
from dashgen.doctor.queries import AlertOrPanel
from dashgen.doctor.rule_changes import changes
from dashgen.dsl.document import Documents, Json
from dashgen.dsl.errors import DashgenError

_RulesByName = Mapping[str, Sequence[Json]]
_GROUP_NUMBER = re.compile(r"-\d+$")  # of a long file's later groups


class LoadedRules:
    """The site's rules on one server."""

    def __init__(self, client: Client, project: Project, documents: Documents) -> None:
        self._client = client
        self._built = _by_name(rule for document in documents.rules for _, rule in document.rules())
        try:
            groups = _objects(client.get("rules", exclude_alerts="true"), "groups")
            self._unknown = "" if groups else "this server lists no rule groups"
        except DashgenError as error:
            groups, self._unknown = [], str(error).rpartition(": ")[0]
        # Another site's or source's rule of the same name is not ours.
        ours = {group["name"] for document in documents.rules for group in document.groups}
        ours |= {project.site.uid(catalog.name) for catalog in project.catalogs}
        self._loaded = _by_name(
            rule
            for group in groups
            if not ours.isdisjoint((name := str(group.get("name")), _GROUP_NUMBER.sub("", name)))
            for rule in _objects(group, "rules")
        )

    @property
    def none_loaded(self) -> bool:
        return not self._unknown and not self._loaded

    def findings(self, rules: Iterable[AlertOrPanel]) -> Iterator[DoctorFinding]:
        """`rules` are those whose exporter the site has."""
        if self._unknown:
            yield DoctorFinding(
                cause="rules-unknown",
                level="note",
                summary=f"Whether the rules are loaded is unknown: {self._unknown}.",
                fix="If a separate ruler such as vmalert evaluates them, check there. If none does, apply the rules.",
            )
            return
        wanted = sorted(rules, key=lambda item: (severity_rank(item), item.name))
        yield from self._missing(wanted)
        yield from self._failing(wanted)
        yield from self._outdated(wanted)

    def _missing(self, wanted: Sequence[AlertOrPanel]) -> Iterator[DoctorFinding]:
        if missing := [item for item in wanted if item.name not in self._loaded]:
            recorded = [item.name for item in missing if item.kind == "record"]
            yield DoctorFinding(
                cause="rules-not-loaded",
                level="error" if _alerts(missing) else "warning",
                summary=f"This server has not loaded {len(missing)} of the {counted(len(wanted), 'generated rule')}.",
                details=[f"recording rules: {some(recorded)}"] if recorded else [],
                fix="Build and apply the rules. Prometheus Operator loads only those that match its ruleSelector: "
                "set kubernetes.labels, such as {release: kube-prometheus-stack}. If a separate ruler evaluates them, "
                "check there.",
                affected=_alerts(missing),
            )

    def _failing(self, wanted: Sequence[AlertOrPanel]) -> Iterator[DoctorFinding]:
        errors = {
            item: self._client.quote(rule.get("lastError") or "no reason given")
            for item in wanted
            for rule in self._loaded.get(item.name, ())
            if rule.get("health") == "err"
        }
        if errors:
            yield DoctorFinding(
                cause="rules-failing",
                level="error" if _alerts(errors) else "warning",
                summary=f"Evaluation fails for {counted(len(errors), 'generated rule')}.",
                details=[f"{names}: {error}" for error, names in _names_by_text(errors).items()],
                fix="Apply a fresh build. If the error names a limit or a timeout, raise it, or shorten the queries "
                "with a catalog's version and selector.",
                affected=_alerts(errors),
            )

    def _outdated(self, wanted: Sequence[AlertOrPanel]) -> Iterator[DoctorFinding]:
        """One loaded copy that agrees is enough: a server over several clusters lists each one's own build."""
        differing = {
            item: ", ".join(parts)
            for item in wanted
            if item.name in self._loaded
            for built in self._built[item.name]
            if (parts := min((changes(built, loaded) for loaded in self._loaded[item.name]), key=len))
        }
        surplus = sorted(self._loaded.keys() - self._built.keys())
        if differing or surplus:
            details = [f"other {parts}: {names}" for parts, names in _names_by_text(differing).items()]
            details += [f"not in this build: {some(map(self._client.quote, surplus))}"] if surplus else []
            yield DoctorFinding(
                cause="rules-outdated",
                level="warning",
                summary=f"This server has {counted(len(differing) + len(surplus), 'rule')} from another build.",
                details=details,
                fix="Build with the settings of this site, apply the rules, and delete rule files that are no longer "
                "built. Until then, this report is about rules that are not the ones running.",
                affected=_alerts(differing),
            )


def _by_name(rules: Iterable[Json]) -> _RulesByName:
    named = defaultdict(list)
    for rule in rules:
        named[str(rule.get("name") or rule.get("alert") or rule.get("record"))].append(rule)
    return dict(named)


def _alerts(items: Iterable[AlertOrPanel]) -> list[Affected]:
    return [Affected(item, False) for item in items if item.kind == "alert"]


def _names_by_text(texts: Mapping[AlertOrPanel, str]) -> dict[str, str]:
    return {text: some(item.name for item in texts if texts[item] == text) for text in texts.values()}


def _objects(parent: Any, key: str) -> list[Json]:
    listed = parent.get(key) if isinstance(parent, dict) else None
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
