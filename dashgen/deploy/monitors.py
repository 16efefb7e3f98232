"""PodMonitor and ServiceMonitor objects, for the Prometheus Operator."""

from collections.abc import Mapping, Sequence

from dashgen.deploy.scrape import ScrapeJob, camel_case, left_out_notes, scrapes
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Json
from dashgen.dsl.site import Site
from dashgen.render.formats.files import Files
from dashgen.render.formats.kubernetes import resource


def pod_monitors(catalogs: Sequence[Catalog], site: Site) -> Files:
    files = Files(notes=left_out_notes(catalogs, site))
    for scrape in scrapes(catalogs, site):
        target = scrape.target
        if target.service_labels and "service-monitors" in site.outputs:
            continue  # it would be scraped twice
        endpoint = _endpoint(scrape, target.port_name, scrape.pod_address())
        spec = _spec(scrape, target.pod_labels) | {"podMetricsEndpoints": [endpoint]}
        _add(files, "PodMonitor", scrape, site, spec, ["endpoint"] if target.port_name else [])
    return files


def service_monitors(catalogs: Sequence[Catalog], site: Site) -> Files:
    files = Files(notes=left_out_notes(catalogs, site))
    for scrape in scrapes(catalogs, site):
        target = scrape.target
        if target.service_labels:
            by_number = {"action": "keep", "source_labels": ["__address__"], "regex": f".+:{target.port}"}
            endpoint = _endpoint(scrape, target.service_port_name, [by_number])
            spec = _spec(scrape, target.service_labels) | {"endpoints": [endpoint]}
            _add(files, "ServiceMonitor", scrape, site, spec, ["endpoint", "service"])
        elif "pod-monitors" not in site.outputs:
            files.notes.append(f"left out {target.name}, which has no Service; add the output 'pod-monitors'")
    return files


def _spec(scrape: ScrapeJob, labels: Mapping[str, str]) -> Json:
    namespace = scrape.settings.namespace
    return {
        "selector": {"matchLabels": dict(labels)},
        "namespaceSelector": {"matchNames": [namespace]} if namespace else {"any": True},
    }


def _endpoint(scrape: ScrapeJob, port_name: str, without_port_name: list[Json]) -> Json:
    endpoint: Json = {"port": port_name} if port_name else {}
    endpoint |= scrape.path_setting("path") | {"interval": scrape.settings.interval, "honorLabels": False}
    if scrape.target.own_timestamps:
        endpoint["honorTimestamps"] = False  # or a vanished series lingers for five minutes
    endpoint["relabelings"] = camel_case([*([] if port_name else without_port_name), *scrape.target_relabeling()])
    if steps := [*scrape.host_relabeling(), *scrape.node_relabeling()]:
        endpoint["metricRelabelings"] = camel_case(steps)
    return endpoint


def _add(files: Files, kind: str, scrape: ScrapeJob, site: Site, spec: Json, labels: list[str]) -> None:
    name = scrape.target.name
    files.objects[f"{name}.yaml"] = resource("monitoring.coreos.com/v1", kind, site.uid(name), site, {"spec": spec})
    files.notes += scrape.notes(scrape.job, [*scrape.pod_labels(), *labels])
