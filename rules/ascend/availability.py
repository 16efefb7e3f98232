"""Chips and exporters that have gone, and chips that are held for nothing."""

from dashgen import LOOKBACK, Alert, Runbook, Threshold, dead_targets
from dashgen.metrics.ascend import chip, derived, workload
from dashgen.metrics.ascend.exporter import SEVERAL_PODS
from dashgen.rules.ascend import steps

IDLE_BELOW = 0.05

LOST = Alert(
    "NPULost",
    derived.LOST,
    severity="critical",
    summary="NPU {device} of {node} has disappeared.",
    description="The exporter answers but no longer reports this chip. Drain the node and run npu-smi info.",
    runbook=Runbook(
        meaning=f"The chip was reported within the last {LOOKBACK} and is not now, though its exporter answers. The "
        f"alert ends when the chip or a replacement appears, or {LOOKBACK} after it was last seen. Without a "
        "`node_label` it also ends if the exporter restarts under a new address.",
        impact="Jobs on this chip have failed, and the node cannot run one that needs all its chips.",
        diagnose=(steps.FIND_NODE, "npu-smi info", "lspci -d 19e5:", "journalctl -k --since -2h | grep -i ascend"),
        remedy=f"{steps.DRAIN} and power-cycle it. If the chip stays away, have it reseated or replaced. If `npu-smi` "
        "lists every chip, restart the exporter. After removing a card on purpose, silence the alert.",
        source="No threshold. Chips are followed one by one because on 6.0 `machine_npu_nums` also falls when a vNPU "
        "is removed. The durations are this project's choice.",
    ),
)

EXPORTER_DOWN = Alert(
    "NPUExporterDown",
    dead_targets(chip.CHIP_COUNT, carry=("node",)),
    severity="warning",
    for_="10m",
    summary="NPU-Exporter at {instance} is not answering.",
    description="No NPU alert can fire for this node. Check that it is up, then the exporter's pod and log.",
    runbook=Runbook(
        meaning=f"Scrapes of a target that served NPU metrics within the last {LOOKBACK} are failing. The alert lasts "
        "that long, or for good if the catalog's `selector` names the exporter's job.",
        impact="The node's chips are missing from all totals and alerts. The node itself may be down.",
        diagnose=(
            steps.FIND_NODE,
            "kubectl logs -n npu-exporter <exporter pod> --previous",
            "kubectl get networkpolicy -n npu-exporter",
            "curl -sS http://<instance>/metrics | head",
        ),
        remedy="Bring the node back, or restart the exporter. If all targets fail at once, look at the NetworkPolicy: "
        "the one that Huawei ships admits only pods labelled `app=prometheus`.",
        source="No threshold. Ten minutes, which let a node reboot, are this project's choice.",
    ),
)

STALE = Alert(
    "NPUReadingsStale",
    derived.STALE_NODES,
    severity="warning",
    for_="10m",
    summary="No chip of {node} has a current reading.",
    description="The exporter answers and counts {value} chips. Check the node's clock, then whether npu-smi hangs.",
    runbook=Runbook(
        meaning="Chip samples carry the time at which the exporter read them, and Prometheus sees none from the last "
        "5 minutes. The node's clock is wrong, the driver hangs, or the base metrics are switched off or dropped.",
        impact="The node's chips are missing from all totals, and no alert about them can fire.",
        diagnose=(
            steps.FIND_NODE,
            "curl -sS http://<instance>/metrics | grep health_status; date +%s000  # the last numbers should agree",
            "timedatectl  # on the node",
            "timeout 30 npu-smi info",
        ),
        remedy="Correct the clock. If `npu-smi` hangs, drain and reboot the node; otherwise restart the exporter.",
        source="No threshold. The duration is this project's choice.",
    ),
)

_VIRTUAL = workload.VNPU_UTILIZATION.per_device(*derived.POD)
ALLOCATED_BUT_IDLE = Alert(
    "NPUAllocatedButIdle",
    _VIRTUAL.otherwise(workload.HELD_UTILIZATION.excluding(pod=f"{SEVERAL_PODS}|").per_device(*derived.POD))
    < Threshold(IDLE_BELOW, maximum=1),
    severity="info",
    for_="25m",
    summary="Pod {namespace}/{pod} holds NPU {device} of {node} without using it.",
    description="Utilization is {value} and has stayed below {threshold}. Ask the owner whether the pod can stop.",
    runbook=Runbook(
        meaning="A pod has a chip or a vNPU assigned, and its AI Cores hardly work. A job that only decodes video or "
        "runs on the vector units looks the same.",
        impact="The chip is paid for, and nobody else can have it.",
        diagnose=("kubectl describe pod -n <namespace> <pod>", "kubectl logs -n <namespace> <pod> --tail 50"),
        remedy="Stop a forgotten notebook or a hung job. Give a service that is rarely called a vNPU.",
        source="The threshold and duration are this project's choice.",
    ),
)
