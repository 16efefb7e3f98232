"""Nodes whose ports can no longer be seen."""

from dataclasses import replace

from dashgen import LOOKBACK, Alert
from dashgen.metrics.fabric import history
from dashgen.rules import common

_EXPORTER = (
    "kubectl get pods -A -o wide --field-selector spec.nodeName=<node> | grep node-exporter",
    "curl -sS http://<instance>/metrics | grep infiniband | head",
)


def _only_with_ports(alert: Alert, meaning: str) -> Alert:
    """node_exporter runs on every host, and those that never had a port are not the fabric's concern."""
    ending = f"It ends when the ports are back or the target is removed, or after {LOOKBACK}."
    runbook = replace(alert.runbook, meaning=f"{meaning} {ending}")
    return replace(alert, when=alert.when.only(history.TARGETS_IN_USE), runbook=runbook)


EXPORTER_DOWN = _only_with_ports(
    common.exporter_down(
        "FabricExporterDown",
        history.HEALTH,
        "node_exporter",
        (*_EXPORTER, "systemctl status prometheus-node-exporter  # where it is a package"),
        "Bring the node back, or restart node_exporter.",
    ),
    "Scrapes of a node_exporter whose node had active ports are failing.",
)

ALL_PORTS_LOST = _only_with_ports(
    common.no_devices(
        "FabricPortsAllLost",
        history.HEALTH,
        "node_exporter",
        "Run ibstat there, and drain the node if it lists nothing.",
        ("ibstat", *_EXPORTER, "kubectl logs -n <namespace> <exporter pod> | grep infiniband"),
        f"If `ibstat` lists nothing, the driver or the adapters have failed: drain the node (`{common.DRAIN}`) and "
        "reboot it, and return an adapter that stays away to the vendor. Otherwise one unreadable file has stopped "
        "the collector, and its log names the file: upgrade node_exporter, or from 1.12 leave that adapter out with "
        "`--collector.infiniband.device-exclude`.",
    ),
    "node_exporter answers, but no longer lists any port of a node that had active ones.",
)

HELPERS_MISSING = common.helper_series_missing("FabricHelperSeriesMissing", "fabric", history.LISTED, history.BEST_RATE)
