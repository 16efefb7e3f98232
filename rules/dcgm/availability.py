"""GPUs and exporters that have gone, and GPUs that are held for nothing."""

from dashgen import LOOKBACK, Alert, Runbook, Threshold, dead_targets, lost_devices
from dashgen.metrics.dcgm import derived, usage
from dashgen.metrics.joins import without_slurmd_pods
from dashgen.rules.dcgm import steps

IDLE_BELOW = 0.05

GPU_LOST = Alert(
    "GPULost",
    lost_devices(usage.SM_CLOCK),
    severity="critical",
    summary="GPU {device} of {node} has disappeared.",
    description="The exporter answers but no longer reports this {model}. Drain the node and run nvidia-smi -L.",
    runbook=Runbook(
        meaning=f"The GPU was reported within the last {LOOKBACK} and is not now, though its exporter answers. The "
        f"alert ends when the GPU or a replacement appears, or {LOOKBACK} after it was last seen. If all of a node's "
        "GPUs went at once, the driver may hang: DCGM 3.3.9 and later stop asking it after XID 119.",
        impact="Jobs on this GPU have failed, and the scheduler may still offer it.",
        diagnose=(
            "nvidia-smi -L",
            "lspci -d 10de: | grep -i 'rev ff'  # off the bus",
            steps.KERNEL_LOG,
            steps.BUG_REPORT,
        ),
        remedy=f"{steps.DRAIN} and power-cycle it. If the GPU stays away, have it reseated or replaced. If "
        "`nvidia-smi` lists every GPU, restart the exporter. After removing a GPU on purpose, silence the alert.",
        source="No threshold. The durations are this project's choice.",
    ),
)

EXPORTER_DOWN = Alert(
    "DCGMExporterDown",
    dead_targets(usage.SM_CLOCK, carry=("node",)),
    severity="warning",
    for_="10m",
    summary="dcgm-exporter at {instance} is not answering.",
    description="No GPU alert can fire for this node ({node}). Check that it is up, then the exporter's pod and log.",
    runbook=Runbook(
        meaning=f"Scrapes of a target that served GPU metrics within the last {LOOKBACK} are failing. The alert lasts "
        "that long, or for good if the catalog's `selector` names the exporter's job.",
        impact="The node's GPUs are missing from all totals and alerts. The node itself may be down.",
        diagnose=(
            "kubectl get node <node>",
            "kubectl get pods -A -o wide --field-selector spec.nodeName=<node> | grep dcgm",
            "kubectl logs -n <namespace> <exporter pod> --previous",
            "curl -sS http://<instance>/metrics | head",
        ),
        remedy="Bring the node back, or restart the exporter. A crash at start-up means no driver, a mismatched one, "
        "or a field in the counters file that this version does not know.",
        source="No threshold. Ten minutes, which let a node reboot, are this project's choice.",
    ),
)

ALLOCATED_BUT_IDLE = Alert(
    "GPUAllocatedButIdle",
    without_slurmd_pods(derived.HOLDER_UTILIZATION < Threshold(IDLE_BELOW)),
    severity="info",
    for_="25m",
    summary="Pod {namespace}/{pod} holds GPU {device} of {node} without using it.",
    description="Utilization is {value} and has stayed below {threshold}. Ask the owner whether the pod can stop.",
    runbook=Runbook(
        meaning="A pod has a GPU or MIG instance assigned, and hardly a kernel runs on it. Slurm's own pods, "
        "which hold their GPUs even with no job, are left out.",
        impact="The GPU is paid for, and nobody else can have it.",
        diagnose=("kubectl describe pod -n <namespace> <pod>", "kubectl logs -n <namespace> <pod> --tail 50"),
        remedy="Stop a forgotten notebook or a hung job. Give a service that is rarely called a MIG instance or a "
        "shared GPU, or let it scale to zero.",
        source="The threshold and duration are this project's choice.",
    ),
)
