"""Alerts that read two exporters."""

from dashgen.rules.fleet import faults, sharing, waste

ALERTS = (
    *(faults.NOT_DRAINED, faults.STRAGGLER, faults.AMD_NOT_DRAINED, faults.AMD_STRAGGLER),
    *(waste.SLURM_IDLE, waste.PENDING_WHILE_FREE, sharing.HAMI_UNUSED),
)
