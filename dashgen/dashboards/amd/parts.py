"""What the AMD dashboards share."""

from dashgen import Column, Fleet, LabelColumn, Level
from dashgen.dashboards import common
from dashgen.metrics.amd import CATALOG, health
from dashgen.metrics.amd.partitions import whole

GPUS = Fleet((CATALOG,))
GPU = LabelColumn("device", "GPU", width=70)

ERROR_COLUMNS = (
    Column("Uncorrected", whole(health.ECC_UNCORRECTED).per_device(), levels=common.BAD),
    Column("Deferred", whole(health.ECC_DEFERRED).per_device(), levels=(Level(1, "orange"),)),
    Column("Corrected", whole(health.ECC_CORRECTED).per_device()),
)
