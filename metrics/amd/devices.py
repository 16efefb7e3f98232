"""Which GPUs and exporters there are, and who holds each GPU."""

from dashgen import TARGET_KEY, DeviceInventory, ExporterHealth, frozen, recorded
from dashgen.metrics.amd import usage
from dashgen.metrics.amd.partitions import (
    DIVIDED,
    GPU,
    MODE,
    PARTITION,
    SERIAL,
    later_partitions,
    on_their_gpu,
    only_amd,
    undivided,
    whole,
)
from dashgen.units import RATIO

_SIZE = usage.MEMORY_TOTAL  # power and temperatures can stay away for as long as the exporter runs
PRESENT = whole(_SIZE)

# Repartitioning renumbers the GPUs, so those that can be divided are followed by their serial number. Others need
# their index too: a virtual machine shows no serial number, and an MI250's two dies may share one.
# So `identity` is SERIAL/INDEX, unless the later pattern finds a divisible GPU with a serial number that is not blank.
_IDENTIFIED = PRESENT.per(*GPU, carry=(SERIAL, MODE), merge="group").label_from(
    "identity", (MODE, SERIAL, "device"), {".*:(.*):(.*)": "$1/$2", f"(?:spx|{DIVIDED}):(.*[1-9].*):.*": "$1"}
)

_ON_LATER_PARTITIONS = recorded(
    "amd_partition:holders",
    later_partitions(_SIZE).per_holder(carry=(SERIAL,)) * 0 + 1,
    "The pods on each partition but a GPU's first.",
    carry=(SERIAL,),
)
_BY_THEIR_GPU = recorded(
    "amd_gpu:partition_holders",
    on_their_gpu(_ON_LATER_PARTITIONS),
    "The pods on each partition but a GPU's first, under the index of their GPU.",
)
_HOLDERS = (PRESENT.per_holder() * 0 + 1).otherwise(_BY_THEIR_GPU)

HEALTH = ExporterHealth("amd_exporter", only_amd(_SIZE).per(*TARGET_KEY, carry=("node",), merge="group"))
INVENTORY = DeviceInventory(
    "amd_gpu",
    _IDENTIFIED.max(*GPU, carry=(SERIAL, "identity")),
    HEALTH,
    holders=_HOLDERS.max(*_ON_LATER_PARTITIONS.key),
    utilization=undivided(usage.UTILIZATION).per_holder(),
    identity=("node", "identity"),
)
assert INVENTORY.holders is not None
_HELD = INVENTORY.holders
_LATER_PARTITIONS = on_their_gpu(later_partitions(_SIZE).per("node", SERIAL, PARTITION, merge="group")).count(*GPU)
# Most pods hold whole GPUs, which need no series.
_FRACTIONS = recorded(
    "amd_gpu:holder_fraction",
    _HELD / _HELD.count(*GPU, PARTITION) / (_LATER_PARTITIONS + 1).otherwise(_HELD.max(*GPU)) < 1,
    "The part of a divided or shared GPU that each pod holds.",
    carry=(),
).recorded_after(_HELD)
HOLDER_SHARE = _FRACTIONS.otherwise(_HELD).as_unit(RATIO)
# Even an idle GPU draws power, so its energy counter never rests.
FROZEN = frozen("amd_energy", whole(usage.ENERGY).changes("10m").per("node"))

# Slurm's jobs, where AMD's prolog and epilog are installed: 1 for each GPU, partition and job_id.
_JOB = ("job_user", "job_partition")
JOBS = (
    PRESENT.excluding(job_id="")
    .per(*GPU, PARTITION, "job_id", carry=_JOB, merge="group")
    .otherwise(
        on_their_gpu(
            later_partitions(_SIZE)
            .excluding(job_id="")
            .per(*GPU, PARTITION, "job_id", carry=(*_JOB, SERIAL), merge="group")
        )
    )
)
