"""From a settings file to everything that a build needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dashgen.build.builtin import BUILT_IN
from dashgen.build.compose import chosen_alerts, chosen_dashboards
from dashgen.build.extensions import load_extension
from dashgen.build.outputs import OUTPUTS
from dashgen.dsl import units
from dashgen.dsl.alert import Alert
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.dashboard import Dashboard
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.extension import Extension
from dashgen.dsl.site import Site
from dashgen.settings.known import Known, KnownAlert
from dashgen.settings.read import read_settings


@dataclass(frozen=True)
class Project:
    site: Site
    catalogs: tuple[Catalog, ...]  # every known one, whether the site runs it or not
    alerts: tuple[Alert, ...]  # those that the site gets
    dashboards: tuple[Dashboard, ...]  # likewise

    @property
    def running(self) -> tuple[Catalog, ...]:
        return tuple(catalog for catalog in self.catalogs if self.site.runs(catalog.name))


def load(config: Path | None = None) -> Project:
    settings = read_settings(config)
    folder = settings.path.parent if settings.path else Path()
    own = [load_extension(extension.name, extension.place, folder) for extension in settings.extensions]
    extensions = tuple(dict.fromkeys((*BUILT_IN, *own)))
    return assemble(settings.site(known_to(extensions)), extensions)


def assemble(site: Site, extensions: Sequence[Extension] = BUILT_IN) -> Project:
    catalogs = _catalogs(extensions)
    running = tuple(catalog for catalog in catalogs if site.runs(catalog.name))
    alerts = chosen_alerts(extensions, catalogs, site)
    return Project(site, catalogs, alerts, chosen_dashboards(extensions, catalogs, running, site))


def known_to(extensions: Sequence[Extension]) -> Known:
    exporters = {catalog.name: catalog.exporter for catalog in _catalogs(extensions)}
    alerts = {alert.name: _known(alert) for extension in extensions for alert in extension.alerts}
    return Known(exporters, alerts, OUTPUTS)


def _catalogs(extensions: Sequence[Extension]) -> tuple[Catalog, ...]:
    by_name: dict[str, Catalog] = {}
    for catalog in (catalog for extension in extensions for catalog in extension.catalogs):
        first = by_name.setdefault(catalog.name, catalog)
        if first is not catalog:
            reason = f"the catalog {catalog.name!r} is already declared at {first.origin}. Rename its exporter."
            raise DeclarationError(reason, catalog.origin)
    return tuple(by_name.values())


def _known(alert: Alert) -> KnownAlert:
    bound = alert.bound
    if bound is None:
        return KnownAlert()
    maximum = bound.threshold.maximum or (1 if bound.unit == units.RATIO and bound.threshold.value <= 1 else None)
    return KnownAlert(bound.unit, all(each.per_model for each in alert.when.bounds), maximum)
