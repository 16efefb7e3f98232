"""Where the syncer and slurmctld answer, and what doctor advises when their data is incomplete."""

from dataclasses import replace

from dashgen import Advice, ScrapeTarget

SYNCER = ScrapeTarget(
    name="slurm",
    job="sunk-syncer",
    namespace="tenant-slurm",
    pod_labels={"app.kubernetes.io/name": "sunk-syncer"},
    port=8080,
    port_name="metrics",
    per_node=False,
    counters_typed_gauge=True,
    source="the SUNK syncer",
)


def _endpoint(name: str) -> ScrapeTarget:
    """Each has a job of its own. Under one job they would write the same `up` in turns."""
    return ScrapeTarget(
        name=f"slurmctld-{name}",
        job=f"slurmctld-{name}",
        namespace="slurm",
        pod_labels={"app.kubernetes.io/name": "slurmctld"},  # as Slinky's slurm-operator labels it
        port=6817,
        path=f"/metrics/{name}",
        per_node=False,
        counters_typed_gauge=True,
        settings_key="slurmctld",
        source="slurmctld",
    )


NODES, JOBS, PARTITIONS, SCHEDULER = map(_endpoint, ("nodes", "jobs", "partitions", "scheduler"))
# It has 30 series for each user and account, and SchedMD advises against storing it.
OWNERS = replace(_endpoint("owners"), path="/metrics/jobs-users-accts", settings_key="", optional=True)

TARGETS = (SYNCER, NODES, JOBS, PARTITIONS, SCHEDULER, OWNERS)

ADVICE = Advice(not_collected="Check the source's version and log, and that no relabelling rule drops them.")
