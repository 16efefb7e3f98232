"""The syncer's labels, and how to tell it from the other software that serves `slurm_` names."""

from dashgen import Exporter, Metrics, label, units, workload_label

EXPORTER = Exporter(
    name="slurm",
    title="Slurm",
    labels=(
        label("namespace", "namespace", from_target=True),  # the syncer's, so one for each Slurm cluster
        workload_label("node"),  # some scrape jobs add the syncer's own Kubernetes node under this name
    ),
    lookalikes=(
        # vpenso/prometheus-slurm-exporter and SckyzO/slurm_exporter
        *("slurm_scheduler_dbd_queue_size", "slurm_scheduler_queue_size", "slurm_scheduler_cycle_per_minute"),
        *("slurm_scheduler_jobs_canceled", "slurm_queue_cancelled", "slurm_nodes_other", "slurm_node_status"),
        *("slurm_partition_cpus_total", "slurm_partition_cpus_idle", "slurm_partition_gpus_idle"),
        # Slurm's own endpoint
        *("slurm_node_cpus_alloc", "slurm_node_cpus_idle", "slurm_node_gpus_alloc"),
        # SlinkyProject/slurm-exporter, whose cycle time has the syncer's name and holds microseconds
        *("slurm_node_cpus_total", "slurm_scheduler_cycle_last_seconds"),
    ),
    repeats="a restarted syncer overlaps its predecessor, and a node may be listed in each of its partitions",
)

_SOURCE = "coreweave/sunk-anywhere"

MARKER = Metrics(EXPORTER, group="core", source=f"{_SOURCE}, GPU monitoring guide").gauge(
    "slurm_scheduler_dbd_queue", units.COUNT, "Accounting messages that wait for slurmdbd."
)

# Other exporters use many of these names with other labels or units. Only the syncer is known to serve the marker.
core = Metrics(EXPORTER, group="core", source=MARKER.source, only_with=MARKER)
documented = core.but(group="documented", source=f"{_SOURCE}, dashboards and CloudWatch allow-list")
