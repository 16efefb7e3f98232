"""Plain `scrape_configs`, which discover pods, or list hosts where the settings name some."""

from collections.abc import Sequence

from dashgen.deploy.scrape import ScrapeJob, constant, copy, left_out_notes, scrapes
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Json
from dashgen.dsl.site import Site
from dashgen.render.formats.files import Files
from dashgen.render.formats.yaml_text import yaml_text


def scrape_configs(catalogs: Sequence[Catalog], site: Site) -> Files:
    configs = []
    notes = left_out_notes(catalogs, site)
    for scrape in scrapes(catalogs, site):
        target, hosts = scrape.target, scrape.settings.hosts
        config: Json = {"job_name": site.uid(target.name), "scrape_interval": scrape.settings.interval}
        config |= scrape.path_setting("metrics_path")
        if target.own_timestamps:
            config["honor_timestamps"] = False  # or a vanished series lingers for five minutes
        config |= _hosts(scrape) if hosts else _pods(scrape)
        if steps := [*([] if hosts else scrape.host_relabeling()), *scrape.node_relabeling()]:
            config["metric_relabel_configs"] = steps
        configs.append(config)
        notes += scrape.notes(scrape.job, () if hosts else scrape.pod_labels())
    return Files({"scrape_configs.yaml": yaml_text({"scrape_configs": configs})}, notes=notes)


def _hosts(scrape: ScrapeJob) -> Json:
    steps = [constant("job", scrape.job)]
    if scrape.target.per_node:
        steps += [copy("__address__", label, "(.+):[0-9]+") for label in ("instance", scrape.added_node_label) if label]
    targets = [f"{host}:{scrape.target.port}" for host in scrape.settings.hosts]
    return {"static_configs": [{"targets": targets}], "relabel_configs": steps}


def _pods(scrape: ScrapeJob) -> Json:
    selector = ",".join(f"{name}={value}" for name, value in scrape.target.pod_labels.items())
    discovery: Json = {"role": "pod", "selectors": [{"role": "pod", "label": selector}]}
    if scrape.settings.namespace:
        discovery["namespaces"] = {"names": [scrape.settings.namespace]}
    steps = [
        {"action": "drop", "source_labels": ["__meta_kubernetes_pod_phase"], "regex": "Failed|Succeeded"},
        copy("__meta_kubernetes_namespace", "namespace"),
        copy("__meta_kubernetes_pod_name", "pod"),
        *scrape.pod_address(),
        *scrape.target_relabeling(),
    ]
    return {"kubernetes_sd_configs": [discovery], "relabel_configs": steps}
