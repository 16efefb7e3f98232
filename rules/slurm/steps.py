"""What several Slurm alerts and runbooks say."""

# A static scrape of slurmctld has no namespace, and slurmctld names no node that is down or drained.
UNNAMED = {"namespace": "this cluster", "node": "sinfo -R names it"}
