"""Whether the `node` of results will be a node's name."""

import ipaddress
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from dashgen.doctor.exporters import FoundExporter
from dashgen.doctor.finding import DoctorFinding, some, which
from dashgen.doctor.inventory import Inventory, SeenTarget
from dashgen.doctor.plan import NODE_LABELS
from dashgen.dsl.selection import stored_labels

# Kubernetes ends a DaemonSet pod's name with five characters of this alphabet. So do some nodes' names.
_EXPORTER_POD = re.compile(r".*(?:exporter|monitor).*-[bcdfghjklmnpqrstvwxz2456789]{5}")
# A container's default host name is the short form of its id.
_CONTAINER_ID = re.compile(r"[0-9a-f]{12}|[0-9a-f]{32}|[0-9a-f]{64}")
_PORT = re.compile(r"(\[.*\]|[^:]*):\d+")
_PROBLEMS = {
    "node-is-pod": "The node's name is really the exporter's pod{on}: {seen}. It changes at each restart.",
    "node-is-container": "The node's name is a container id{on}: {seen}. It changes with each new container.",
    "node-is-address": "The node's name is an address{on}: {seen}. A pod's changes at each restart.",
    "node-missing": "No series has {labels}{on}, so alerts name no node and the node page is empty.",
}


def node_findings(found: FoundExporter, inventory: Inventory) -> Iterator[DoctorFinding]:
    site_catalog = found.site_catalog
    yield from _overwritten(found)
    for cause, targets in misnamed(found, inventory).items():
        labels = _read_labels(found, inventory)
        seen = some(sorted(target.value(*labels) for target in targets), 2)
        summary = _PROBLEMS[cause].format(on=which(targets, found.targets), seen=seen, labels=" or ".join(labels))
        setting = f"catalogs.{found.name}.node_label"
        if better := better_node_label(found, inventory):
            fix, lines = f"Set {setting} to {better}.", []
        else:
            target_label = site_catalog.settings.node_label or ("instance" if labels == ("instance",) else "node")
            then = (
                f", and set {setting} to node"
                if target_label == "node" and not site_catalog.settings.node_label
                else ""
            )
            fix = (
                f"Add this to the scrape's relabel_configs{then}. {site_catalog.catalog.advice.wrong_node_name}".strip()
            )
            lines = ["- source_labels: [__meta_kubernetes_pod_node_name]", f"  target_label: {target_label}"]
        if cause == "node-is-container" and not better:
            fix = f"Give the container its host's name, as `docker run --uts=host` does. In Kubernetes: {fix}"
        if cause == "node-missing" and all(target.value(*site_catalog.node_labels) for target in targets):
            wrong = setting if site_catalog.settings.node_label else f"catalogs.{found.name}.version"
            fix, lines = f"Correct or remove {wrong}.", []
        yield DoctorFinding(cause=cause, level="warning", catalog=found.name, summary=summary, fix=fix, lines=lines)


def misnamed(found: FoundExporter, inventory: Inventory) -> dict[str, list[SeenTarget]]:
    """Targets by what is wrong with their name. Only an exporter of devices runs on the node that it reports on."""
    site_catalog, problems = found.site_catalog, defaultdict(list)
    labels = _read_labels(found, inventory)
    for target in found.targets if site_catalog.catalog.signals and labels else ():
        if target.raw and all(map(site_catalog.set_by_scrape, labels)):
            continue
        if problem := _problem(target, labels, inventory):
            problems[problem].append(target)
    return problems


def better_node_label(found: FoundExporter, inventory: Inventory) -> str:
    """A label that gives every target a fit name."""
    for label in (*NODE_LABELS, "instance"):
        names = [target.value(label) for target in found.targets]
        fit = not any(_problem(target, (label,), inventory) for target in found.targets)
        if fit and not any(map(_PORT.fullmatch, names)):
            return label
    return ""


def _read_labels(found: FoundExporter, inventory: Inventory) -> tuple[str, ...]:
    markers, site = found.site_catalog.catalog.markers, inventory.plan.site
    return tuple(dict.fromkeys(label for marker in markers for label in stored_labels(marker, "node", site)))


def _problem(target: SeenTarget, labels: Sequence[str], inventory: Inventory) -> str:
    name = target.value(*labels)
    if not name:
        return "node-missing"
    host = found[1] if (found := _PORT.fullmatch(name)) else name
    scrape = inventory.scrapes.get(target.address)
    if _EXPORTER_POD.fullmatch(host) or (scrape and scrape.labels.get("pod") == host):
        return "node-is-pod"
    if _CONTAINER_ID.fullmatch(host):
        return "node-is-container"
    # Some clouds name nodes by their address, so an address is a problem only in `instance`.
    return "node-is-address" if name == target.address.instance and _is_address(host) else ""


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True


def _overwritten(found: FoundExporter) -> Iterator[DoctorFinding]:
    site_catalog = found.site_catalog
    for label in site_catalog.node_labels:
        moved = f"exported_{label}"
        # Where the exporter runs on the node, the scrape's value is as good as its own.
        targets = [t for t in found.targets if set(t.values.get(moved, ())) - set(t.values.get(label, ()))]
        if (
            targets
            and moved not in site_catalog.node_labels
            and not site_catalog.catalog.signals
            and not site_catalog.settings.node_label
        ):
            yield DoctorFinding(
                cause="node-overwritten",
                level="warning",
                catalog=found.name,
                summary=f"The scrape replaces the exporter's {label} label{which(targets, found.targets)}, "
                "so devices appear on the exporter's own node.",
                fix=f"Remove the relabelling that sets {label}, or set honorLabels: true.",
            )
