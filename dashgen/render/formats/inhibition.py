"""Alertmanager inhibit rules: while a cause fires, its symptoms in the same place stay quiet."""

from collections.abc import Iterator, Mapping, Sequence

from dashgen.dsl.alert import Alert
from dashgen.dsl.document import Json
from dashgen.dsl.site import SEVERITIES, Site
from dashgen.render.formats.files import Files
from dashgen.render.formats.yaml_text import yaml_text

_HARDWARE = ("node", "device", "instance")


def inhibit_rules(alerts: Sequence[Alert], site: Site) -> Files:
    enabled = {alert.name: alert for alert in alerts}
    rules = [rule for name in sorted(enabled) for rule in _rules(enabled[name], enabled, site)]
    return Files({"inhibit_rules.yaml": yaml_text({"inhibit_rules": rules})})


def _rules(cause: Alert, enabled: Mapping[str, Alert], site: Site) -> Iterator[Json]:
    by_place: dict[tuple[str, ...], set[str]] = {}
    for symptom in cause.explains:
        # A warning that held back a critical symptom would turn one page into none.
        if symptom.name in enabled and _rank(symptom, site) >= _rank(cause, site):
            shared = tuple(label for label in cause.place if label in symptom.place)
            by_place.setdefault(shared, set()).add(symptom.name)
    for shared, names in sorted(by_place.items()):
        # Alertmanager takes two missing labels as equal, so a cause that names no node must silence nothing.
        named = [f'{label}!=""' for label in shared if label in _HARDWARE]
        yield {
            "source_matchers": [f'alertname="{cause.name}"', *named],
            "target_matchers": [f'alertname=~"{"|".join(sorted(names))}"'],
            "equal": [site.cluster_label, *shared],
        }


def _rank(alert: Alert, site: Site) -> int:
    return SEVERITIES.index(alert.severity_at(site))
