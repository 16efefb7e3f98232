"""Where an exporter answers when it is installed as its vendor describes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from dashgen.dsl.arguments import check_fields
from dashgen.dsl.errors import DeclarationError

_NAME = re.compile(r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?")
_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")  # unlike a Service's name, it may start with a digit
_LABEL_KEY = re.compile(r"([a-z0-9.-]+/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?", re.ASCII)
_LABEL_VALUE = re.compile(r"([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?", re.ASCII)


@dataclass(frozen=True, kw_only=True, eq=False)
class ScrapeTarget:
    """One endpoint of an exporter. Each scrape output has one job or object for it."""

    name: str  # of its files and objects, and its key under `scrape` in the settings
    job: str  # also its `container` label, where no port name picks a container
    pod_labels: Mapping[str, str]
    port: int
    path: str = "/metrics"
    namespace: str = ""  # empty: the site's kubernetes.namespace
    port_name: str = ""  # only where every version names the port
    service_labels: Mapping[str, str] = field(default_factory=dict)  # empty: there is no Service
    service_port_name: str = ""
    per_node: bool = True  # False: one pod reports on the whole cluster
    host_labels: tuple[str, ...] = ()  # the exporter's own labels for its node, which may hold its pod's name
    own_timestamps: bool = False  # the exporter puts a time on its samples
    counters_typed_gauge: bool = False  # its TYPE lines say, or may say, gauge for counters
    settings_key: str = ""  # a key under `scrape` in place of `name`, which the endpoints of one server can share
    optional: bool = False  # the scrape outputs leave it out unless the settings name it
    source: str = ""  # what serves it, where a site needs only one of the catalog's sources

    def __post_init__(self) -> None:
        check_fields(self)
        if problem := self._problem():
            raise DeclarationError(f"scrape target {self.name!r}: {problem}")

    def _problem(self) -> str:
        forms = [(name, _NAME) for name in (self.name, self.job, self.key)]
        if self.namespace:
            forms.append((self.namespace, _NAMESPACE))
        for name, form in forms:
            if not form.fullmatch(name):
                return f"{name!r} cannot name a Kubernetes object. Use up to 63 of a-z, 0-9 and inner hyphens."
        if not self.pod_labels:
            return 'without pod_labels it would scrape every pod. Give some, such as {"app": "my-exporter"}.'
        for key, value in (*self.pod_labels.items(), *self.service_labels.items()):
            if not _LABEL_KEY.fullmatch(key) or not _LABEL_VALUE.fullmatch(value):
                return f"{key!r}: {value!r} is no Kubernetes label. Use letters, digits and inner -, _ or dots."
        if not 0 < self.port < 65536:
            return f"{self.port} is no port. Give one from 1 to 65535."
        return "" if self.path.startswith("/") else f"the path {self.path!r} must start with /."

    @property
    def key(self) -> str:
        return self.settings_key or self.name
