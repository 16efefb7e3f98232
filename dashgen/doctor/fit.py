"""Settings that fit the data."""

from collections.abc import Sequence
from dataclasses import dataclass

from dashgen.doctor.exporters import FoundExporter, find_exporters
from dashgen.doctor.inventory import Inventory
from dashgen.doctor.nodes import better_node_label, misnamed
from dashgen.doctor.renaming import fitted_names
from dashgen.doctor.scraping import other_cluster_label
from dashgen.doctor.versions import milestone_of, milestones, reads_all
from dashgen.dsl.site import Matcher, MetricNames
from dashgen.dsl.version import Version, parse_version
from dashgen.expr.text import literal_regex, matcher_list


@dataclass(frozen=True)
class CatalogFit:
    found: FoundExporter
    version: Version | None
    node_label: str
    selector: str
    metric_names: MetricNames | None  # None: the targets differ
    misnamed: bool  # nodes have no fit name, and no label offers one


@dataclass(frozen=True)
class Fit:
    catalogs: Sequence[CatalogFit]
    cluster_label: str


def fit(inventory: Inventory, pin_version: bool = False) -> Fit:
    """A pin blinds the queries once the exporter is upgraded, so there is none unless it is asked for."""
    found = find_exporters(inventory)
    catalogs = []
    for each in found:
        wrong = bool(misnamed(each, inventory))
        node_label = better_node_label(each, inventory) if wrong else ""
        version = proven_version(each) if pin_version else None
        catalogs.append(
            CatalogFit(each, version, node_label, _selector(each), fitted_names(each), wrong and not node_label)
        )
    return Fit(catalogs, other_cluster_label(found, inventory))


def proven_version(found: FoundExporter) -> Version | None:
    """A pin that is the oldest version possible, and reads all that any of the possible versions can serve."""
    site_catalog, each = found.site_catalog, [cohort.versions for cohort in found.cohorts]
    generations = [parse_version(text) for text in site_catalog.catalog.exporter.versions]
    possible = {version for versions in each for version in versions.possible}
    common = possible.intersection(*(versions.possible for versions in each))
    exact = {versions.exact for versions in each if versions.exact}
    if not generations or not common or len(exact) > 1 or any(versions.mixed for versions in each):
        return None
    oldest = min(possible)
    if exact and all(versions.exact for versions in each):
        pin = exact.pop()
    elif milestones(site_catalog)[-1] in possible and oldest < milestone_of(generations[-1], site_catalog):
        return None  # "this or any later" proves nothing, unless this is the newest generation
    else:
        pin = oldest if any(oldest) else generations[0]
    if milestone_of(pin, site_catalog) not in possible or not all(
        reads_all(site_catalog, pin, other) for other in possible
    ):
        return None
    return pin


def _selector(found: FoundExporter) -> str:
    """Only where other software's series would be mixed in. It names their jobs, so that new nodes stay in."""
    mixing = (cohort for cohort in found.impostors if any(not metric.only_with for metric in cohort.metrics))
    jobs = {t.address.job for cohort in mixing for t in cohort.targets} - {t.address.job for t in found.targets}
    plain = sorted(job for job in jobs if job and job.isprintable() and "$" not in job and "[[" not in job)
    return matcher_list([Matcher("job", "!~", literal_regex(*plain))]) if plain else ""
