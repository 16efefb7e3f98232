"""Slurm's labels, and how to tell the syncer from the other software that serves `slurm_` names."""

from dashgen import Exporter, Metrics, label, units, workload_label
from dashgen.metrics.slurm.scraping import SYNCER

EXPORTER = Exporter(
    name="slurm",
    title="Slurm",
    labels=(
        label("namespace", "namespace", from_target=True),  # the source's, so one for each Slurm cluster
        workload_label("node"),  # some scrape jobs add the source's own Kubernetes node under this name
        label("user", "user", "username", exclusive=True),
    ),
    versions=("25.11", "26.05"),  # Slurm's. The syncer has one known set of names.
    lookalikes=(
        # vpenso/prometheus-slurm-exporter and SckyzO/slurm_exporter
        *("slurm_scheduler_dbd_queue_size", "slurm_scheduler_queue_size", "slurm_scheduler_cycle_per_minute"),
        *("slurm_scheduler_jobs_canceled", "slurm_queue_cancelled", "slurm_nodes_other", "slurm_node_status"),
        *("slurm_partition_cpus_total", "slurm_partition_cpus_idle", "slurm_partition_gpus_idle"),
        # SlinkyProject/slurm-exporter, whose cycle time has the syncer's name and holds microseconds
        *("slurm_node_cpus_total", "slurm_scheduler_cycle_last_seconds"),
    ),
    repeats="a standby controller or a restarted syncer repeats all series, and a node is in several partitions",
)

_SOURCE = "coreweave/sunk-anywhere"

MARKER = Metrics(EXPORTER, group="core", source=f"{_SOURCE}, GPU monitoring guide", target=SYNCER).gauge(
    "slurm_scheduler_dbd_queue", units.COUNT, "Accounting messages that wait for slurmdbd."
)

# Other exporters use many of these names with other labels or units. Only the syncer is known to serve the marker.
core = Metrics(EXPORTER, group="core", source=MARKER.source, only_with=MARKER, target=SYNCER)
documented = core.but(group="documented", source=f"{_SOURCE}, dashboards and CloudWatch allow-list")
