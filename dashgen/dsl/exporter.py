"""An exporter: how its labels map to the vendor-neutral ones, and what identifies a device."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from dashgen.dsl.arguments import check_fields
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.version import Version, require_versions, within

WORKLOAD_LABELS = ("namespace", "pod", "container")
# Labels that Prometheus and the common operators put on every series of a target.
TARGET_LABELS = ("job", "instance", *WORKLOAD_LABELS, "endpoint", "service")


@dataclass(frozen=True)
class Source:
    """One stored label that can carry a neutral label's value."""

    name: str
    since: str = ""
    until: str = ""
    scheme: str = ""  # a `label_scheme` pin of another name drops this source

    def __post_init__(self) -> None:
        check_fields(self)
        require_versions(self.since, self.until)


@dataclass(frozen=True)
class Label:
    """A neutral label such as `node`. Where a series has several of its sources, the last one wins."""

    name: str
    sources: tuple[Source, ...]
    exclusive: bool = False  # no series has two of the sources, so a selector can filter on all at once
    from_target: bool = False  # Prometheus adds it, so every metric has it

    def __post_init__(self) -> None:
        check_fields(self)
        if not self.sources:
            raise DeclarationError(f'label {self.name!r} needs the stored label that holds it: label("node", "host").')


def label(name: str, *sources: str | Source, exclusive: bool = False, from_target: bool = False) -> Label:
    return Label(name, tuple(Source(s) if isinstance(s, str) else s for s in sources), exclusive, from_target)


def workload_label(name: str, *others: str | Source, own: str = "") -> Label:
    """A label that clashes with the scrape's: without honorLabels it is stored as `exported_<name>`."""
    own = own or name
    return label(name, Source(own, scheme="plain"), *others, Source(f"exported_{own}", scheme="exported"))


@dataclass(frozen=True, eq=False)
class Exporter:
    name: str  # the catalog's name in settings, file names and dashboard uids
    title: str
    vendor: str = ""  # the `vendor` label of its signals
    labels: tuple[Label, ...] = ()
    device_key: tuple[str, ...] = ("node", "device")  # with the cluster, these identify a device
    device_labels: tuple[str, ...] = ("node", "device", "model")  # these describe one
    part_key: tuple[str, ...] = ()  # these tell the parts of one device apart
    versions: tuple[str, ...] = ()  # one version of each naming generation, oldest first
    # (since, until, message): numbers in this range are often taken for its version, and the settings refuse them.
    mistaken_versions: tuple[str, str, str] | None = None
    prefixes: tuple[str, ...] = ()  # a name with one of these prefixes is this vendor's, catalogued or not
    lookalikes: tuple[str, ...] = ()  # other exporters' real names, which are no misspelling of ours
    repeats: str = ""  # why one device can have several series, for the double-counting check
    # Doctor and init tell versions apart by these, besides metric names.
    version_label: str = ""  # a stored label that holds the exact version
    # Markdown by command: each runbook of this exporter that names the command gets the note.
    runbook_notes: Mapping[str, str] = field(default_factory=dict)
    labels_since: Mapping[str, str] = field(default_factory=dict)  # stored label: the version that added it
    optional_labels_since: Mapping[str, str] = field(default_factory=dict)  # likewise, but a site may have it off
    options: tuple[str, ...] = ()  # keys under `catalogs.<name>` that only this exporter takes

    def __post_init__(self) -> None:
        check_fields(self)
        require_versions(*self.versions, *self.labels_since.values(), *self.optional_labels_since.values())
        if not re.fullmatch(r"[a-z][a-z0-9]*", self.name) or self.name == "fleet":
            raise DeclarationError(f"{self.name!r} cannot name files and uids. Use a-z and 0-9, and not 'fleet'.")

    def label(self, name: str) -> Label | None:
        return next((label for label in self.labels if label.name == name), None)

    def mistake_in(self, version: Version | None) -> str:
        """Why this is no version of the exporter; empty if it can be one."""
        if version is None or self.mistaken_versions is None:
            return ""
        since, until, advice = self.mistaken_versions
        return advice if within(version, since, until) else ""

    @property
    def label_schemes(self) -> tuple[str, ...]:
        return tuple(sorted({source.scheme for label in self.labels for source in label.sources} - {""}))
