"""Settings read against a small, fixed set of known names."""

from pathlib import Path

import pytest

from dashgen.dsl.errors import UsageError
from dashgen.dsl.exporter import Exporter, workload_label
from dashgen.dsl.units import CELSIUS, RATIO
from dashgen.settings.known import KnownAlert, KnownNames
from dashgen.settings.read import parse_settings

KNOWN = KnownNames(
    exporters={"dcgm": Exporter("dcgm", "GPUs", labels=(workload_label("pod"),)), "slurm": Exporter("slurm", "Slurm")},
    alerts={
        "GPUTemperatureHigh": KnownAlert(CELSIUS, per_model=True),
        "GPUAllocatedButIdle": KnownAlert(RATIO, threshold_max=1),
        "GPULost": KnownAlert(),
    },
    outputs=("dashboards", "rules", "runbooks"),
    scrape_targets=("dcgm", "hami-scheduler", "hami-monitor"),
)


def site(content):
    return parse_settings(content.encode() if isinstance(content, str) else content, Path("s.yaml")).site(KNOWN)


def refusal(content):
    with pytest.raises(UsageError) as caught:
        site(content)
    return str(caught.value)
