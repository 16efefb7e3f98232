"""Where the syncer answers, and what doctor advises when its data is incomplete."""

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
)

ADVICE = Advice(not_collected="Check the syncer's version and log, and that no relabelling rule drops them.")
