"""The labels that a scrape must set so that queries built from the same settings find their data."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dashgen.deploy.targets import at_site, scrape_settings, scraped_targets
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Json
from dashgen.dsl.exporter import TARGET_LABELS, WORKLOAD_LABELS
from dashgen.dsl.regex import accepts
from dashgen.dsl.scrape_target import ScrapeTarget
from dashgen.dsl.site import CatalogSettings, ScrapeSettings, Site
from dashgen.expr.text import matcher_list

_NODE_NAME = "__meta_kubernetes_pod_node_name"
_POD_IP = "__meta_kubernetes_pod_ip"


@dataclass(frozen=True)
class ScrapeJob:
    """One scrape target at one site. Relabelling steps are spelt as in prometheus.yml."""

    target: ScrapeTarget
    catalog: Catalog
    settings: ScrapeSettings
    queries: CatalogSettings

    @property
    def job(self) -> str:
        """A name that the site's selector accepts, if one can be found."""
        matchers = [matcher for matcher in self.queries.selector if matcher.label == "job"]
        spelt = [m.value for m in matchers if m.op == "=" and m.value]
        spelt += [name for m in matchers if m.op == "=~" for name in re.findall(r"\w[\w/-]*", m.value)]
        default = self.target.job
        candidates = (default, f"{self.target.namespace}/{default}", *spelt)
        return next((job for job in candidates if all(accepts(m, job) for m in matchers)), default)

    def path_setting(self, key: str) -> Json:
        """The path under this key, unless it is the default."""
        return {} if self.target.path == ScrapeTarget.path else {key: self.target.path}

    def clashing_labels(self) -> list[str]:
        """The exporter's own labels that Prometheus renames to `exported_<name>` if the target has them too."""
        sources = (source for label in self.catalog.exporter.labels for source in label.sources)
        return [source.name.removeprefix("exported_") for source in sources if source.scheme == "exported"]

    @property
    def added_node_label(self) -> str:
        """The site's node label, if it is up to the scrape to set it."""
        label = self.queries.node_label
        return "" if label in (*TARGET_LABELS, *self.target.host_labels) else label

    def own_labels(self) -> set[str]:
        metrics = self.catalog.metrics
        return {label for metric in metrics for exposed in metric.exposed for label in (exposed.name, *exposed.labels)}

    def dropped_labels(self) -> list[str]:
        """The target's labels to drop so that the exporter's keep their names, for `label_scheme: plain`."""
        clashing = self.clashing_labels() if self.queries.label_scheme == "plain" else []
        return [label for label in WORKLOAD_LABELS if label in clashing]

    def pod_labels(self) -> list[str]:
        return [label for label in WORKLOAD_LABELS if label not in self.dropped_labels()]

    def pod_address(self) -> list[Json]:
        """Reaches a port that has no name or is not declared. A pod's containers become one target."""
        port = self.target.port
        return [
            copy(_POD_IP, "__address__", "([^:]+)", f"$1:{port}"),
            copy(_POD_IP, "__address__", "(.*:.*)", f"[$1]:{port}"),
            constant("container", self.target.job),
        ]

    def target_relabeling(self) -> list[Json]:
        steps = [constant("job", self.job)]
        if self.target.per_node:
            steps += [copy(_NODE_NAME, label) for label in ("instance", self.added_node_label) if label]
        if dropped := self.dropped_labels():  # honorLabels would give an idle device the exporter's own pod
            steps.append({"action": "labeldrop", "regex": "|".join(dropped)})
        return steps

    def host_relabeling(self) -> list[Json]:
        """Puts the node's name, from `instance`, into each host label that a series has."""
        return [
            {"source_labels": [label, "instance"], "regex": ".+;([^:]+)(:[0-9]+)?", "target_label": label}
            for label in self.target.host_labels
        ]

    def node_relabeling(self) -> list[Json]:
        """Fills the site's node label from the series, for an exporter that reports on nodes other than its own."""
        node, label = self.catalog.exporter.label("node"), self.added_node_label
        if self.target.per_node or not label or not node:
            return []
        return [copy(source.name, label) for source in node.sources if source.name != label]

    def notes(self, job: str, labels: Iterable[str]) -> Iterator[str]:
        """Warnings about settings that the scraped series will not meet. `labels` are those the scrape sets."""
        present = {"instance", *labels, self.added_node_label if self.target.per_node else ""}
        scheme = self.queries.label_scheme
        for label in self.clashing_labels() if scheme in ("plain", "exported") else []:
            if (label in present) != (scheme == "exported"):
                stored = f"exported_{label}" if label in present else label
                fix = f"remove catalogs.{self.catalog.name}.label_scheme"
                yield f"{self.target.name}: this scrape stores {stored}, which the queries do not read; {fix}"
                break
        for matcher in self.queries.selector:
            shown = f"{self.target.name}: the selector's {matcher_list([matcher])}"
            if matcher.label == "job":
                if not accepts(matcher, job):
                    yield f"{shown} does not match this scrape's job, {job!r}; change the selector"
            elif matcher.label not in present | self.own_labels() and not accepts(matcher, ""):
                yield f"{shown} needs a label that this scrape does not set; add it, or change the selector"


def scrapes(catalogs: Iterable[Catalog], site: Site) -> list[ScrapeJob]:
    return [
        ScrapeJob(at_site(target, site), catalog, scrape_settings(target, site), site.catalog(catalog.name))
        for catalog in catalogs
        if site.runs(catalog.name)
        for target in scraped_targets(catalog, site)
    ]


def left_out_notes(catalogs: Iterable[Catalog], site: Site) -> list[str]:
    names = (catalog.name for catalog in catalogs if site.runs(catalog.name) and not catalog.targets)
    return [f"left out {name}, whose Catalog has no targets; declare a ScrapeTarget to scrape it" for name in names]


def copy(source: str, label: str, regex: str = "(.+)", replacement: str = "") -> Json:
    step = {"source_labels": [source], "regex": regex, "target_label": label}
    return step | {"replacement": replacement} if replacement else step


def constant(label: str, value: str) -> Json:
    return {"target_label": label, "replacement": value.replace("$", "$$")}


def camel_case(steps: Iterable[Json]) -> list[Json]:
    """Relabelling steps as Kubernetes objects spell them."""
    return [{key.replace("_l", "L"): value for key, value in step.items()} for step in steps]
