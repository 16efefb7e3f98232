"""Where Kubernetes and a vendor's exporter disagree. The alerts need only the catalog's inventory and signals."""

from dashgen import Alert, Catalog, Runbook
from dashgen.metrics import amd, ascend, dcgm, neuron
from dashgen.metrics.joins import kubernetes_devices
from dashgen.metrics.kubernetes import resources
from dashgen.rules import common


def not_cordoned(maker: str, catalog: Catalog) -> Alert:
    return Alert(
        f"KubernetesFaulty{maker}DeviceOffered",
        kubernetes_devices.faulty_and_offered(catalog),
        severity="warning",
        for_="15m",
        catalog="kubernetes",
        summary=f"Node {{node}} takes pods although its {maker} device {{device}} is faulty.",
        description="Its device plugin has withdrawn nothing, so new pods can fail on it. Run kubectl cordon {node}.",
        runbook=Runbook(
            meaning="The device is lost, or has a hardware fault for which an alert fires. The node is ready and not "
            "cordoned, and offers all the accelerators that it has registered. Taints are not considered.",
            impact="A device whose pods fail at once is free again at once, so it can fail one pod after another.",
            diagnose=("kubectl describe node <node>", "kubectl get pods -A --field-selector spec.nodeName=<node>"),
            remedy=f"Run `kubectl cordon <node>`, or `{common.DRAIN}` to move its pods too. Then follow the runbook "
            "of the device's own alert, which says when to return it to the vendor.",
            source="No threshold. Fifteen minutes, which let a health check act first, are this project's choice.",
        ),
    )


def unseen(maker: str, catalog: Catalog, resource_names: str) -> Alert:
    return Alert(
        f"Kubernetes{maker}DevicesUnseen",
        kubernetes_devices.held_but_unseen(catalog, resource_names),
        severity="info",
        for_="13m",  # just longer than a deleted node's requests stand
        catalog="kubernetes",
        summary=f"Pods hold {{value}} {maker} accelerators on {{node}}, where the exporter sees none.",
        description="Their faults raise no alert. Check that the exporter runs on the node, and how it names the node.",
        runbook=Runbook(
            meaning="Kubernetes has given out this vendor's accelerators on the node. The vendor's exporter reports "
            "devices on other nodes of the cluster, and none under this node's name.",
            impact="The node's devices are missing from all totals and alerts.",
            diagnose=(
                "kubectl get pods -A -o wide --field-selector spec.nodeName=<node>  # is the exporter there?",
                "dashgen doctor --prometheus <url>",
            ),
            remedy="Give the exporter's DaemonSet the node's tolerations and labels, and check that it is scraped. If "
            "it reports the node under another name, set the catalog's `node_label`.",
            source=common.NO_THRESHOLD,
        ),
    )


_VENDORS = (
    ("NVIDIA", dcgm.CATALOG, resources.NVIDIA),
    ("AMD", amd.CATALOG, resources.AMD),
    ("Neuron", neuron.CATALOG, resources.NEURON),
    ("Ascend", ascend.CATALOG, resources.ASCEND),
)
NOT_CORDONED = {catalog.name: not_cordoned(maker, catalog) for maker, catalog, _ in _VENDORS}
UNSEEN = {catalog.name: unseen(maker, catalog, names) for maker, catalog, names in _VENDORS}
ALERTS = (*NOT_CORDONED.values(), *UNSEEN.values())
