"""Capacity that runs out, quotas, and containers at their cap or doing nothing."""

from dashgen import Alert, Query, Runbook, Threshold, held, recorded
from dashgen.metrics.hami import derived, devices

_UPSTREAM = "Project-HAMi/website `static/prometheus/hami-alerts.yaml`"
_PENDING = "kubectl get pods -A --field-selector status.phase=Pending"
_QUOTA = ("kubectl describe resourcequota -n <namespace>", "kubectl get pods -n <namespace>")
_POD = ("kubectl describe pod -n <namespace> <pod>", "kubectl logs -n <namespace> <pod> -c <container> --tail 50")


def _nearly_all_promised(what: str, part: Query, limit: Query) -> Query:
    """Summed by model, since a single pod that takes a whole card would put one device at 100%."""
    share = derived.share(devices.INVENTORY.described(part), devices.INVENTORY.described(limit), "model")
    promised = recorded(f"hami_model:{what}_allocated", share, f"The share of each model's {what} that is promised.")
    return promised.latest().max("model") > Threshold(0.95, maximum=1)


_QUOTA_SHARE = recorded("hami_quota:share", derived.QUOTA_SHARE, "The share of each quota that is held.")

MEMORY_FULL = Alert(
    "HAMiMemoryNearlyAllocated",
    _nearly_all_promised("memory", derived.MEMORY_PROMISED, derived.MEMORY_LIMIT),
    severity="info",
    for_="15m",
    summary="Nearly all memory of the {model} devices is promised.",
    description="{value} is promised, over {threshold}. Look for pods that use far less than they asked for.",
    runbook=Runbook(
        meaning="Pods have been promised nearly all the schedulable memory of one device type. It says nothing of "
        "how much they use. A pod that names no memory is given a whole device.",
        impact="New pods that need this type will stay pending.",
        diagnose=(_PENDING,),
        remedy="Lower the memory requests of the pods that the workloads dashboard lists under unused memory, or "
        "add nodes.",
        source=f"{_UPSTREAM}, where it is a warning.",
    ),
)

CORES_FULL = Alert(
    "HAMiCoresNearlyAllocated",
    _nearly_all_promised("cores", derived.CORES_PROMISED, derived.CORE_LIMIT),
    severity="info",
    for_="15m",
    summary="Nearly all compute of the {model} devices is promised.",
    description="{value} is promised, over {threshold}. Compare with real utilization before adding nodes.",
    runbook=Runbook(
        meaning="Pods have been promised nearly all the schedulable compute of one device type.",
        impact="New pods that ask for cores of this type will stay pending.",
        diagnose=(_PENDING,),
        remedy="If the devices are busy, add nodes. If not, lower the pods' core requests or raise "
        "`deviceCoreScaling`.",
        source=f"{_UPSTREAM}, where it is a warning.",
    ),
)

QUOTA_NEARLY_FULL = Alert(
    "HAMiQuotaNearlyFull",
    (_QUOTA_SHARE.latest() > Threshold(0.9, maximum=1)) <= 1,
    severity="info",
    for_="15m",
    summary="Namespace {namespace} has nearly used up its quota of {quota_name}.",
    description="It holds {value} of the quota, over {threshold}. Tell its owners before their pods stay pending.",
    runbook=Runbook(
        meaning="What the namespace's pods were promised is close to its ResourceQuota, or equal to it. The alert "
        "needs HAMi 2.10, the first to serve the quota as a number.",
        impact="A pod that would pass the quota is not scheduled.",
        diagnose=_QUOTA,
        remedy="Stop pods that are not needed, lower their requests, or raise the quota.",
        source=f"{_UPSTREAM}.",
    ),
)

QUOTA_EXCEEDED = Alert(
    "HAMiQuotaExceeded",
    held(
        "hami_quota:exceeded",
        derived.QUOTA_USED > derived.QUOTA_LIMIT,
        devices.SCHEDULERS.serving.count(),
        "What is held, where that is over the quota.",
    ),
    severity="info",
    for_="15m",
    summary="Namespace {namespace} holds more {quota_name} than its quota allows.",
    description="It holds {value}. Check whether the quota was lowered under running pods.",
    runbook=Runbook(
        meaning="The scheduler places nothing beyond a quota, so either the quota was set or lowered after the pods "
        "started, or it is not being enforced. Memory is in MiB, compute in percent of a device. Needs HAMi 2.10.",
        impact="The namespace holds capacity meant for others, and its pods will not come back after a restart.",
        diagnose=_QUOTA,
        remedy="Stop pods until the namespace fits, or raise the quota.",
        source=f"{_UPSTREAM}, where it is a warning.",
    ),
)

NEAR_MEMORY_CAP = Alert(
    "HAMiContainerNearMemoryCap",
    devices.containers_where(
        "near_cap", derived.CAP_SHARE > Threshold(0.95, maximum=1), "Containers close to their memory cap."
    ),
    severity="info",
    for_="7m",  # five, and the two for which a reading counts
    summary="Container {container} of {namespace}/{pod} is close to its GPU memory cap.",
    description="It uses {value} of its cap, over {threshold}. If that is still growing, raise the pod's request.",
    runbook=Runbook(
        meaning="The container uses nearly all the GPU memory that HAMi lets it have. That is normal for a "
        "framework that claims its memory at the start.",
        impact="An allocation beyond the cap fails as out of memory, even if the GPU has room.",
        diagnose=_POD,
        remedy="Raise `nvidia.com/gpumem`, or lower the batch size. Silence it for pods that preallocate.",
        source="A proposal to HAMi that was not merged.",
    ),
)

HELD_BUT_IDLE = Alert(
    "HAMiMemoryHeldButIdle",
    devices.containers_where(
        "idle",
        derived.IDLE_WITH_MEMORY > Threshold(2 * 3600),
        "Containers that hold memory and launch no kernel.",
    ),
    severity="info",
    summary="Container {container} of {namespace}/{pod} holds GPU memory and runs nothing.",
    description="Its last kernel was {value} ago, over {threshold}. Ask the owner whether the pod can stop.",
    runbook=Runbook(
        meaning="The container has memory on a GPU and has launched no kernel for hours. One that never launched a "
        "kernel is not seen here; the workloads dashboard lists it under unused memory.",
        impact="Its whole promise is kept from other pods.",
        diagnose=_POD,
        remedy="Stop a forgotten notebook or a hung job, or let a service that is rarely called scale to zero.",
        source="The threshold is this project's choice.",
    ),
)
