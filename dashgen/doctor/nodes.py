"""Whether the `node` of results will be a node's name."""

import ipaddress
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from dashgen.doctor.exporters import Found
from dashgen.doctor.finding import Finding, some, which
from dashgen.doctor.inventory import Inventory, Target
from dashgen.doctor.plan import NODE_LABELS
from dashgen.dsl.selection import stored_labels

# Kubernetes ends a DaemonSet pod's name with five characters of this alphabet. So do some nodes' names.
_EXPORTER_POD = re.compile(r".*(?:exporter|monitor).*-[bcdfghjklmnpqrstvwxz2456789]{5}")
_PORT = re.compile(r"(\[.*\]|[^:]*):\d+")
_PROBLEMS = {
    "node-is-pod": "The node's name is really the exporter's pod{on}: {seen}. It changes at each restart.",
    "node-is-address": "The node's name is an address{on}: {seen}. A pod's changes at each restart.",
    "node-missing": "No series has {labels}{on}, so alerts name no node and the node page is empty.",
}


def node_findings(found: Found, inventory: Inventory) -> Iterator[Finding]:
    watch = found.watch
    yield from _overwritten(found)
    for cause, targets in misnamed(found, inventory).items():
        labels = _read_labels(found, inventory)
        seen = some(sorted(target.value(*labels) for target in targets), 2)
        summary = _PROBLEMS[cause].format(on=which(targets, found.targets), seen=seen, labels=" or ".join(labels))
        setting = f"catalogs.{found.name}.node_label"
        if better := better_node_label(found, inventory):
            fix, lines = f"Set {setting} to {better}.", []
        else:
            target_label = watch.settings.node_label or ("instance" if labels == ("instance",) else "node")
            then = f", and set {setting} to node" if target_label == "node" and not watch.settings.node_label else ""
            fix = f"Add this to the scrape's relabel_configs{then}. {watch.vendor.name_nodes}".strip()
            lines = ["- source_labels: [__meta_kubernetes_pod_node_name]", f"  target_label: {target_label}"]
        if cause == "node-missing" and all(target.value(*watch.node_labels) for target in targets):
            fix, lines = (
                f"Correct or remove {setting if watch.settings.node_label else f'catalogs.{found.name}.version'}.",
                [],
            )
        yield Finding(cause=cause, level="warning", catalog=found.name, summary=summary, fix=fix, lines=lines)


def misnamed(found: Found, inventory: Inventory) -> dict[str, list[Target]]:
    """Targets by what is wrong with their name. Only an exporter of devices runs on the node that it reports on."""
    watch, problems = found.watch, defaultdict(list)
    labels = _read_labels(found, inventory)
    for target in found.targets if watch.catalog.signals and labels else ():
        if target.raw and all(map(watch.set_by_scrape, labels)):
            continue
        if problem := _problem(target, labels, inventory):
            problems[problem].append(target)
    return problems


def better_node_label(found: Found, inventory: Inventory) -> str:
    """A label that gives every target a fit name."""
    for label in (*NODE_LABELS, "instance"):
        names = [target.value(label) for target in found.targets]
        fit = not any(_problem(target, (label,), inventory) for target in found.targets)
        if fit and not any(map(_PORT.fullmatch, names)):
            return label
    return ""


def _read_labels(found: Found, inventory: Inventory) -> tuple[str, ...]:
    markers, site = found.watch.catalog.markers, inventory.plan.site
    return tuple(dict.fromkeys(label for marker in markers for label in stored_labels(marker, "node", site)))


def _problem(target: Target, labels: Sequence[str], inventory: Inventory) -> str:
    name = target.value(*labels)
    if not name:
        return "node-missing"
    host = found[1] if (found := _PORT.fullmatch(name)) else name
    scrape = inventory.scrapes.get(target.address)
    if _EXPORTER_POD.fullmatch(host) or (scrape and scrape.labels.get("pod") == host):
        return "node-is-pod"
    # Some clouds name nodes by their address, so only `instance` is doubted.
    return "node-is-address" if name == target.address.instance and _is_address(host) else ""


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True


def _overwritten(found: Found) -> Iterator[Finding]:
    watch = found.watch
    for label in watch.node_labels:
        moved = f"exported_{label}"
        # Where the exporter runs on the node, the scrape's value is as good as its own.
        targets = [t for t in found.targets if set(t.values.get(moved, ())) - set(t.values.get(label, ()))]
        if targets and moved not in watch.node_labels and not watch.catalog.signals and not watch.settings.node_label:
            yield Finding(
                cause="node-overwritten",
                level="warning",
                catalog=found.name,
                summary=f"The scrape replaces the exporter's {label} label{which(targets, found.targets)}, "
                "so devices appear on the exporter's own node.",
                fix=f"Remove the relabelling that sets {label}, or set honorLabels: true.",
            )
