"""Names that follow 2.10 and were in no release that could be read. No panel depends on them."""

from dashgen import Metrics
from dashgen.metrics.hami import monitor
from dashgen.metrics.hami.exporter import EXPORTER
from dashgen.metrics.hami.scraping import MONITOR, SCHEDULER
from dashgen.units import CELSIUS, COUNT, WATTS

_later = Metrics(EXPORTER, group="unconfirmed", since="2.11", source="descriptions of Project-HAMi/HAMi after 2.10.0")
_placing = _later.but(
    labels=("phase", "device_type", "failure_reason"),
    source="Project-HAMi/HAMi pkg/metrics/scheduler.go",
    target=SCHEDULER,
)
_flag = _later.but(labels=("zone",), source="Project-HAMi/website static/prometheus/hami-alerts.yaml")
_host = _later.but(
    labels=("node", "device_uuid", "device_index", "device_type", "zone"), hardware=monitor.NVIDIA, target=MONITOR
)

PLACEMENTS = _placing.counter(
    "hami_scheduler_allocations_total", COUNT, "Placements that succeeded.", absent_when="no pod has been placed"
)
FAILED_PLACEMENTS = _placing.counter(
    "hami_scheduler_allocation_failures_total", COUNT, "Placements that failed.", absent_when="none has failed"
)
ROLLBACKS = _placing.counter(
    "hami_scheduler_bind_rollbacks_total",
    COUNT,
    "Reservations released after a failed bind.",
    absent_when="no bind has failed",
)
LEADER = _flag.enum(
    "hami_scheduler_is_leader", {0: "follower", 1: "leader"}, "Whether this replica leads.", target=SCHEDULER
)
CACHE_SYNCED = _later.enum(
    "hami_scheduler_cache_synced",
    {0: "not synced", 1: "synced"},
    "Whether the device cache has synced. A follower reports 0.",
    labels=("zone",),
    target=SCHEDULER,
)
COLLECTED = _flag.enum(
    "hami_vgpumonitor_collect_success",
    {0: "failed", 1: "complete"},
    "Whether every part of the monitor's last collection worked.",
    labels=("node",),
    hardware=monitor.NVIDIA,
    target=MONITOR,
)
TEMPERATURE = _host.gauge("hami_host_gpu_temperature_celsius", CELSIUS, "GPU temperature.")
POWER = _host.gauge("hami_host_gpu_power_usage_watts", WATTS, "GPU power draw.")
ECC_ERRORS = _host.counter(
    "hami_host_gpu_ecc_errors_total", COUNT, "ECC errors, corrected or not.", labels=("error_type",)
)
