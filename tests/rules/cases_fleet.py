from dashgen.dsl.site import Site
from dashgen.rules.fleet.faults import AMD_NOT_DRAINED, AMD_STRAGGLER, NOT_DRAINED, STRAGGLER
from dashgen.rules.fleet.sharing import HAMI_UNUSED
from dashgen.rules.fleet.waste import PENDING_WHILE_FREE, SLURM_IDLE
from tests.catalogs.slurm_series import (
    NAMESPACE,
    amd_gpus,
    controllers_node,
    controllers_partition,
    gpu_labels,
    gpus,
    job,
    node,
    on_bare_metal,
    shared_gpu,
    slurmctld,
    syncer,
    waiting,
)
from tests.rules.disturbed import ONSET, OUTAGES, between, survives
from tests.rules.slurm_inputs import inputs
from tests.rules.stored_inputs import step
from tests.support.alert_cases import Case, fires, quiet

SLURM_NODE = {"namespace": NAMESPACE, "node": "a", "catalog": "slurm"}
GPU = {"namespace": NAMESPACE, "pod": "a", "node": "host-a", "device": "1", "catalog": "dcgm"}
PARTITION = {"namespace": NAMESPACE, "partition": "h100"}
SHARED = {"node": "host-p", "device": "0", "catalog": "hami"}


def four(allocated, *more, states=("mixed",)):
    return syncer(*node("a", allocated, states, gpus=4), *more)


def ending(found):
    return [(name, labels, [value, (10, None)]) for name, labels, value in found]


def xid(code, **options):
    return [("DCGM_FI_DEV_XID_ERRORS", gpu_labels("a", 1, err_code=str(code), **options), [(10, code)])]


def remap_failure(pod="a", **options):
    return [("DCGM_FI_DEV_ROW_REMAP_FAILURE", gpu_labels(pod, 1, **options), 1)]


def either_scheme(honor):
    """Each join, both ways."""
    how = f"honorLabels {'on' if honor else 'off'}"

    def seen(*percents, **options):
        return gpus("a", percents, honor=honor, **options)

    idle, whole = seen(0, 0, 0, 0), job(7, "ann", a=4)
    others = [each for each in idle if each[1].get("gpu") != "1"]
    lost = others + ending([each for each in idle if each not in others])
    new_gpu = [("DCGM_FI_DEV_FB_USED", gpu_labels("a", 1, honor, UUID="GPU-new"), [(12, 1)])]
    free = syncer(*node("a"), *waiting(3))
    return [
        fires(SLURM_IDLE, how, inputs(four(3), seen(90, 0, 2, 0)), SLURM_NODE, says="hold 2 GPUs"),
        fires(SLURM_IDLE, f"4.9 names, {how}", inputs(four(4), seen(90, 0, 90, 90, new=True)), SLURM_NODE),
        quiet(SLURM_IDLE, f"the idle ones are unallocated, {how}", inputs(four(2), seen(90, 0, 90, 0))),
        Case(NOT_DRAINED, how, inputs(four(0), idle, xid(79, honor=honor)), {19: [], 22: [GPU], 130: [GPU]}),
        quiet(NOT_DRAINED, f"drained, {how}", inputs(four(0, states=("idle", "DRAIN")), idle, xid(79, honor=honor))),
        Case(NOT_DRAINED, f"a lost GPU, {how}", inputs(four(0), lost), {20: [], 30: [GPU], 376: [GPU]}, every=2),
        quiet(NOT_DRAINED, f"a replaced GPU, {how}", inputs(four(0), lost, new_gpu)),
        quiet(NOT_DRAINED, f"Slurm has given up the lost GPU, {how}", inputs(syncer(*node("a", gpus=3)), lost)),
        quiet(NOT_DRAINED, f"DCGM is down, {how}", inputs(four(0), ending(idle))),
        quiet(SLURM_IDLE, f"a GPU that Slurm lacks, {how}", inputs(syncer(*node("a", 3, gpus=3)), seen(90, 0, 90, 90))),
        fires(STRAGGLER, f"a whole node, {how}", inputs(four(4, *whole), seen(90, 30, 90, 90)), GPU, says="ann's"),
        fires(
            STRAGGLER,
            f"by hpc_job, {how}",
            inputs(four(4, *job(7, "ann", a=3), *job(8, "bo", a=1)), seen(90, 30, 90, 10, jobs=(7, 7, 7, 8), new=True)),
            GPU | {"id": "7"},
        ),
        quiet(STRAGGLER, f"an even job, {how}", inputs(four(4, *whole), seen(90, 70, 90, 95))),
        fires(PENDING_WHILE_FREE, how, inputs(free, idle), PARTITION, says="8 usable"),
        quiet(PENDING_WHILE_FREE, f"a faulty node, {how}", inputs(free, idle, remap_failure(honor=honor))),
        fires(HAMI_UNUSED, how, inputs(shared_gpu(0, 10_000, 1000, honor=honor)), SHARED, says="10%"),
        quiet(HAMI_UNUSED, f"well used, {how}", inputs(shared_gpu(0, 10_000, 6000, honor=honor))),
    ]


IDLE, UNEVEN = gpus("a", [0] * 4), gpus("a", [90, 30, 90, 90])


def later(value, before=0):
    return step(ONSET, before, value)


def metal(allocated, *readings, name="a", gpus=4):
    return slurmctld(*controllers_node(name, allocated, gpus), *readings, pod="controller-0")


def host(percents, name="a", *more, **options):
    return on_bare_metal([*gpus("a", percents, **options), *more], name)


BY_HOST = {"namespace": "", "pod": "a", "node": "a", "device": "1"}
FLAGGED = host([0] * 4, "a", *remap_failure())


def queue(*more, **partition):
    nodes = (each for name in "abc" for each in controllers_node(name, 8 if name == "c" else 0))
    return slurmctld(*nodes, *controllers_partition("h100", 3, 2, **{"pending": 3} | partition), *more, pod="ctl")


BARE_METAL = [
    fires(SLURM_IDLE, "by host name", inputs(metal(3), host([90, 0, 2, 0])), {"node": "a"}, says="hold 2 GPUs"),
    fires(SLURM_IDLE, "a host with a domain", inputs(metal(4), host([0] * 4, "a.lab.example")), {"node": "a"}),
    fires(SLURM_IDLE, "no GPU accounting", inputs(metal(3, gpus=0), host([90, 0, 2, 0])), {}, says="hold 2 GPUs"),
    quiet(SLURM_IDLE, "another host", inputs(metal(4), host([0] * 4, "ab"))),
    quiet(
        SLURM_IDLE,
        "two Slurm clusters have the host's name",
        inputs(*(slurmctld(*controllers_node("a", 4, 4), host=name, namespace=name) for name in "xy"), host([0] * 4)),
    ),
    fires(SLURM_IDLE, "AMD", inputs(metal(3), amd_gpus("a", [90, 0, 2, 0])), {"node": "a"}, says="hold 2 GPUs"),
    fires(NOT_DRAINED, "no node is closed", inputs(metal(0), FLAGGED), BY_HOST),
    fires(NOT_DRAINED, "a drained node has no job", inputs(metal(1, ("nodes_drained", 1)), FLAGGED), BY_HOST),
    quiet(NOT_DRAINED, "it may be the drained node", inputs(metal(0, ("nodes_drained", 1)), FLAGGED)),
    quiet(NOT_DRAINED, "it may be the draining node", inputs(metal(1, ("nodes_draining", 1)), FLAGGED)),
    fires(
        AMD_NOT_DRAINED,
        "unhealthy",
        inputs(metal(0), amd_gpus("a", [0] * 4, healthy=(1, 0, 1, 1))),
        BY_HOST | {"catalog": "amd"},
    ),
    quiet(AMD_NOT_DRAINED, "healthy", inputs(metal(0), amd_gpus("a", [0] * 4))),
    fires(
        STRAGGLER,
        "by hpc_job alone",
        inputs(metal(4), host([90, 30, 90, 90], jobs=[7] * 4)),
        BY_HOST,
        says="an unknown user's",
    ),
    quiet(STRAGGLER, "an old mapping file", inputs(metal(0), host([90, 30, 90, 90], jobs=[7] * 4))),
    quiet(STRAGGLER, "slurmctld lists no jobs", inputs(metal(4), host([90, 30, 90, 90]))),
    fires(
        AMD_STRAGGLER,
        "by job_id",
        inputs(metal(4), amd_gpus("a", [90, 30, 90, 10], (7, 7, 7, 8))),
        BY_HOST | {"id": "7"},
        says="ann's",
    ),
    quiet(AMD_STRAGGLER, "an even job", inputs(metal(4), amd_gpus("a", [90, 80, 90, 90], [7] * 4))),
    fires(PENDING_WHILE_FREE, "two idle nodes", inputs(queue()), {"partition": "h100"}, says="16 usable"),
    fires(PENDING_WHILE_FREE, "one is faulty", inputs(queue(), FLAGGED), {}, says="8 usable"),
    quiet(PENDING_WHILE_FREE, "they are drained or reserved", inputs(queue(drained=1, resv=1))),
    quiet(PENDING_WHILE_FREE, "the jobs are held", inputs(queue(hold=3))),
]

_WHOLE = job(7, "ann", a=4)
_SLOWS, _STOPS = [90, later(10, 90), 90, 90], [90, later(0, 90), 90, 90]
_XID = [("DCGM_FI_DEV_XID_ERRORS", gpu_labels("a", 1, err_code="79"), later(79, None))]
_FLAG = [(name, labels, later(1)) for name, labels, _ in remap_failure()]
_GPU_1 = [each for each in IDLE if each[1].get("gpu") == "1"]
_LOST = [each for each in IDLE if each not in _GPU_1] + between(0, ONSET, _GPU_1)
_BOTH = four(4) + slurmctld(*controllers_node("a", 4, 4), ("nodes_draining", 1), namespace=NAMESPACE, pod="ctl")

DISTURBED = [
    *survives(SLURM_IDLE, "under SUNK", four(4) + gpus("a", _STOPS), SLURM_NODE),
    *survives(SLURM_IDLE, "AMD on bare metal", metal(4) + amd_gpus("a", _STOPS), {"node": "a"}),
    *survives(NOT_DRAINED, "a fatal XID, and the GPU is lost", four(4) + _LOST + _XID, GPU),
    *survives(NOT_DRAINED, "a flag, with both sources", _BOTH + IDLE + _FLAG, GPU),
    *survives(
        AMD_NOT_DRAINED, "bare metal", metal(4) + amd_gpus("a", [0] * 4, healthy=(1, later(0, 1), 1, 1)), BY_HOST
    ),
    *survives(STRAGGLER, "a whole node", four(4, *_WHOLE) + gpus("a", _SLOWS), GPU),
    *survives(AMD_STRAGGLER, "by job_id", metal(4) + amd_gpus("a", _SLOWS, [7] * 4), BY_HOST),
    *survives(PENDING_WHILE_FREE, "from the syncer", syncer(*node("a"), *waiting(later(3))), PARTITION),
    *survives(PENDING_WHILE_FREE, "from slurmctld", queue(pending=later(3)), {"partition": "h100"}),
    quiet(
        STRAGGLER,
        "its job ends soon after",
        inputs(four(4, *((name, labels, step(8, 4, None)) for name, labels, _ in _WHOLE)), UNEVEN),
    ),
]

CASES = [
    *BARE_METAL,
    *(case for case in DISTURBED if not case.story.endswith(f" at {OUTAGES[0]}")),  # each takes seconds
    *either_scheme(False),
    *either_scheme(True),
    quiet(SLURM_IDLE, "a node with no job", inputs(four(0), IDLE)),
    quiet(SLURM_IDLE, "GPUs without a reading", inputs(four(4), gpus("a", [90, 90]))),
    quiet(SLURM_IDLE, "a namesake in another namespace", inputs(four(4), gpus("a", [0] * 4, namespace="other"))),
    quiet(SLURM_IDLE, "a namesake in another cluster", inputs(four(4), gpus("a", [0] * 4, cluster="west"))),
    fires(NOT_DRAINED, "a flag lasts", inputs(four(4), IDLE, remap_failure()), GPU, at=150, says="nodename=a "),
    fires(NOT_DRAINED, "the GPU's other series vanish", inputs(four(4), ending(IDLE), xid(79)), GPU, at=25),
    quiet(NOT_DRAINED, "an application's XID", inputs(four(4), IDLE, xid(31))),
    quiet(NOT_DRAINED, "the node is down", inputs(four(0, states=["down"]), IDLE, remap_failure())),
    quiet(NOT_DRAINED, "no Slurm node", inputs(four(4), gpus("b", [0, 0]), remap_failure("b"))),
    fires(
        STRAGGLER,
        "its peers are on other nodes",
        inputs(
            four(4, *node("b", 4, gpus=4), *job(7, "ann", a=4, b=4)), gpus("a", [90, 30, 90, 90]), gpus("b", [80] * 4)
        ),
        GPU,
        says="37.5%",  # 30 over the median of 30, four times 80 and three times 90, which is 80
    ),
    quiet(STRAGGLER, "two jobs, no hpc_job", inputs(four(4, *job(7, "ann", a=3), *job(8, "bo", a=1)), UNEVEN)),
    quiet(
        STRAGGLER,
        "the idle GPU is one that Slurm lacks",
        inputs(syncer(*node("a", 3, gpus=3), *job(7, "ann", a=3)), gpus("a", [90, 0, 90, 90])),
    ),
    quiet(STRAGGLER, "the job has part of the node", inputs(four(3, *job(7, "ann", a=3)), UNEVEN)),
    quiet(STRAGGLER, "the whole job is slack", inputs(four(4, *job(7, "ann", a=4)), gpus("a", [20, 2, 20, 20]))),
    quiet(PENDING_WHILE_FREE, "a drained node", inputs(syncer(*node("a", states=("idle", "drain")), *waiting(3)))),
    quiet(PENDING_WHILE_FREE, "a reserved node", inputs(syncer(*node("a", states=["RESERVED"]), *waiting(3)))),
    quiet(PENDING_WHILE_FREE, "another partition", inputs(syncer(*node("a"), *waiting(3, "cpu")))),
    quiet(PENDING_WHILE_FREE, "few are free", inputs(syncer(*node("a", 4, partitions=("h100", "all")), *waiting(3)))),
    quiet(PENDING_WHILE_FREE, "dependencies", inputs(syncer(*node("a"), *waiting(3), ("queue_pending_dependency", 3)))),
    fires(HAMI_UNUSED, "legacy names, nothing used", inputs(shared_gpu(0, 10_000, 0, legacy=True)), SHARED),
    fires(
        HAMI_UNUSED,
        "keeps the site's labels",
        inputs(shared_gpu(0, 10_000, 1000, rack="r1")),
        SHARED | {"rack": "r1"},
        site=Site(keep_labels=("rack",)),
    ),
    quiet(HAMI_UNUSED, "a small promise", inputs(shared_gpu(0, 2000, 0))),
    quiet(HAMI_UNUSED, "DCGM lacks the GPU", inputs(shared_gpu(0, 10_000, None))),
]
