"""PodMonitoring objects, for Google Managed Prometheus. They cannot relabel targets, and `job` is their name."""

from collections.abc import Sequence

from dashgen.deploy.scrape import ScrapeJob, camel_case, copy, left_out_notes, scrapes
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Json
from dashgen.dsl.exporter import WORKLOAD_LABELS
from dashgen.dsl.site import Site
from dashgen.render.formats.cluster_rules import SCOPE_LABELS
from dashgen.render.formats.files import Files
from dashgen.render.formats.kubernetes import object_name, resource


def pod_monitorings(catalogs: Sequence[Catalog], site: Site) -> Files:
    files = Files(notes=left_out_notes(catalogs, site))
    taken: set[tuple[str, str]] = set()
    for scrape in scrapes(catalogs, site):
        target = scrape.target
        job = scrape.job if object_name(scrape.job) == scrape.job else target.job
        if (target.namespace, job) in taken:
            job = site.uid(target.name)
        taken.add((target.namespace, job))
        body = {"spec": _spec(scrape)}
        files.objects[f"{target.name}.yaml"] = resource(
            "monitoring.googleapis.com/v1", "PodMonitoring", job, site, body, namespace=target.namespace
        )
        files.notes += scrape.notes(job, [*WORKLOAD_LABELS, *SCOPE_LABELS])
        node = scrape.catalog.exporter.label("node")
        if node and node.from_target and not scrape.added_node_label:
            fix = f"set catalogs.{scrape.catalog.name}.node_label to node"
            files.notes.append(f"{target.name}: nodes will be named <node>:<port>; for the bare name, {fix}")
    if site.catalogs is None:
        files.notes.append("each goes in its exporter's namespace, which must exist; list only yours under 'catalogs'")
    return files


def _spec(scrape: ScrapeJob) -> Json:
    target = scrape.target
    metadata = ["pod", "container"]
    steps = [*scrape.host_relabeling(), *scrape.node_relabeling()]
    if target.per_node and scrape.added_node_label == "node":
        metadata.append("node")
    elif target.per_node and scrape.added_node_label:  # a DaemonSet's `instance` is <node>:<port>
        steps.append(copy("instance", scrape.added_node_label, "([^:]+)(:.*)?"))
    endpoint: Json = {"port": target.port_name or target.port, "interval": scrape.settings.interval}
    endpoint |= scrape.path_setting("path")
    if steps:
        endpoint["metricRelabeling"] = camel_case(steps)
    return {
        "selector": {"matchLabels": dict(target.pod_labels)},
        "endpoints": [endpoint],
        "targetLabels": {"metadata": metadata},
    }
