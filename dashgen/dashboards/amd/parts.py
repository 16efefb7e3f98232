"""What the AMD dashboards share."""

from dashgen import Column, Fleet, LabelColumn
from dashgen.dashboards import common
from dashgen.metrics.amd import CATALOG, health
from dashgen.metrics.amd.partitions import whole

GPUS = Fleet((CATALOG,))
GPU = LabelColumn("device", "GPU", width=70)

UNCORRECTED = Column("Uncorrected", whole(health.ECC_UNCORRECTED).per_device(), levels=common.BAD)
ERROR_COLUMNS = (
    UNCORRECTED,
    Column("Deferred", whole(health.ECC_DEFERRED).per_device(), levels=common.SUSPECT),
    Column("Corrected", whole(health.ECC_CORRECTED).per_device()),
)
