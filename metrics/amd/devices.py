"""Which GPUs and exporters there are, and who holds each GPU."""

from dashgen import TARGET_KEY, DeviceInventory, ExporterHealth, frozen, recorded, units
from dashgen.metrics.amd import usage
from dashgen.metrics.amd.partitions import (
    DIVIDED,
    FIRST,
    GPU,
    LATER,
    MODE,
    PARTITION,
    SERIAL,
    later_partitions,
    on_their_gpu,
    ours,
    undivided,
    whole,
)
from dashgen.units import RATIO

_SIZE = usage.MEMORY_TOTAL  # power and temperatures can stay away for as long as the exporter runs
PRESENT = whole(_SIZE)

# Repartitioning renumbers the GPUs, so those that can be divided are followed by their serial number. Others need
# their index too: a virtual machine shows no serial number, and an MI250's two dies may share one.
_IDENTIFIED = PRESENT.per(*GPU, carry=(SERIAL, MODE), merge="group").label_from(
    "identity", (MODE, SERIAL, "device"), {".*:(.*):(.*)": "$1/$2", f"(?:spx|{DIVIDED}):(.*[1-9].*):.*": "$1"}
)

_PODS = recorded(
    "amd_partition:holders", _SIZE.per_holder(carry=(SERIAL,)) * 0 + 1, "The pods on each gpu_id.", carry=(SERIAL,)
)
_HOLDERS = _PODS.having(PARTITION, FIRST).otherwise(on_their_gpu(_PODS.having(PARTITION, LATER)))

HEALTH = ExporterHealth("amd_exporter", ours(_SIZE).per(*TARGET_KEY, carry=("node",), merge="group"))
INVENTORY = DeviceInventory(
    "amd_gpu",
    _IDENTIFIED.max(*GPU, carry=(SERIAL, "identity")),
    HEALTH,
    holders=_HOLDERS.max(*_PODS.key),
    utilization=(_PODS.max(*_PODS.key) * undivided(usage.UTILIZATION).per_device()).as_unit(units.RATIO),
    identity=("node", "identity"),
)
assert INVENTORY.holders is not None
_HELD = INVENTORY.holders
_LATER = on_their_gpu(later_partitions(_SIZE).per("node", SERIAL, PARTITION, merge="group")).count(*GPU)
# Most pods hold whole GPUs, which need no series.
_FRACTIONS = recorded(
    "amd_gpu:holder_fraction",
    _HELD / _HELD.count(*GPU, PARTITION) / (_LATER + 1).otherwise(_HELD.max(*GPU)) < 1,
    "The part of a divided or shared GPU that each pod holds.",
    carry=(),
).in_step_with(_HELD)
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
JOB_UTILIZATION = undivided(usage.UTILIZATION).excluding(job_id="").per(*GPU, "job_id", carry=_JOB)
