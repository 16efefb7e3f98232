"""One vendor's GPUs on Slurm nodes. `node` is the host, as in the vendor's own alerts, and `pod` the Slurm node."""

from dataclasses import replace

from dashgen import RULER_OUTAGE, DeviceInventory, HelperSeries, Query, recorded, remembered
from dashgen.metrics.joins.slurmd import POD, SLURMD_PODS, as_node, as_pod, slurm_nodes_of
from dashgen.metrics.slurm import history
from dashgen.metrics.slurm.derived import JOB, NODE, SLURM
from dashgen.metrics.slurm.history import OWNER, lately
from dashgen.units import NONE

_BUSY_JOB = 0.5  # the median utilization above which a job's GPUs are compared


class SlurmGpus:
    """Each GPU's Slurm node (`places`), its `utilization`, its job (`in_jobs`), and whether it is `faulty`.

    `busy` is the utilization of each GPU or part, with `id` in its key and perhaps a `user` where the exporter
    names the job. `faults` has a series for each faulty GPU, also while the exporter is silent.
    """

    def __init__(self, catalog: str, inventory: DeviceInventory, busy: Query, faults: Query) -> None:
        assert inventory.holders is not None
        self.catalog, self.exporter, self._inventory = catalog, inventory.seen.exporters[0], inventory
        self._gpu, self._name = inventory.key, f"slurm_{catalog}"
        self._descriptive = tuple(label for label in ("node", "device", "model") if label not in self._gpu)
        self._part = tuple(label for label in busy.key if label != "id")

        self.places = places = self._places(inventory.holders)
        placed = (busy.not_carrying(*self._descriptive) * places).as_unit(busy.unit)
        self._by_job = recorded(
            f"{self._name}:utilization",
            placed.max(*busy.key, *POD, carry=placed.carry),
            "How busy each GPU of a Slurm node is, with the job's `id` where the exporter names it.",
        )
        self.utilization = self._by_job.max(*self._part, *POD)
        self.counted = recorded(
            f"{self._name}:gpus", as_node(self.utilization.count(*POD)), "The GPUs that report on each Slurm node."
        )
        self.in_jobs = self._in_jobs()
        self.reporting = self.in_jobs.max(*self._gpu)
        self.faulty = self._faulty(places, faults)

    def _places(self, holders: HelperSeries) -> HelperSeries:
        inventory, gpu, carry = self._inventory, self._gpu, (*POD, *self._descriptive)
        about = "The Slurm node that has each host's name."
        hosts = recorded(f"{self._name}:hosts", slurm_nodes_of(inventory.info.max("node")), about)
        in_pods = inventory.described(lately(holders).only(SLURMD_PODS).top(1, *gpu)).max(*gpu, carry=carry)
        on_hosts = (inventory.info + hosts).top(1, *gpu).max(*gpu, carry=carry)
        about = "1 for each GPU of a Slurm node: one that its slurmd pod holds, or else one on the host of its name."
        return recorded(f"{self._name}:place", in_pods.otherwise(on_hosts).as_unit(NONE), about)

    def _whole_node_job(self) -> HelperSeries:
        sole, counted = history.SOLE_JOB, self.counted.latest()
        whole = sole.equals(history.GPUS.latest()) >= counted.named("The node has no GPU that Slurm does not know.")
        others = sole.max(*NODE).otherwise(history.GPUS_ALLOCATED.unless(history.LATELY_SYNCED)).only(counted)
        about = "0 for each node, with the `id` of the job that has all its GPUs, if one has."
        return recorded(f"{self._name}:whole_node_job", whole.otherwise(others) * 0, about)

    def _in_jobs(self) -> HelperSeries:
        key, carry = (*self._part, *POD, "id"), (*self._descriptive, *OWNER)
        users = history.JOB_USERS.latest().top(1, *JOB)
        # A prolog's mapping file can outlive its job, and slurmctld lists no jobs to check it against.
        labelled = self._by_job.having("id", "", negate=True)
        listed = labelled.not_carrying("user") + users.as_unit(NONE)
        unlisted = labelled.unless(users, on=(SLURM,))
        rest = self.utilization + as_pod(self._whole_node_job(), carry=("id", *OWNER)).as_unit(NONE)
        named = listed.otherwise(unlisted).only(as_pod(lately(history.GPUS_ALLOCATED) > 0))
        # Matched without `id`, so that each job of a shared GPU keeps its series.
        first = replace(named, key=self._part, carry=(*POD, "id", *carry)).otherwise(
            rest.max(*self._part, carry=(*POD, "id", *carry))
        )
        return recorded(
            f"{self._name}:in_job",
            first.max(*key, carry=carry),
            "Each Slurm GPU's utilization, with the `id` of the job that holds it where that is certain.",
        )

    @property
    def share_of_peers(self) -> Query:
        """Each GPU's utilization over ten minutes, over the median of its job, for jobs that are busy."""
        in_a_job = self.in_jobs.having("id", "", negate=True)
        mean = in_a_job.past("avg", "10m").only(in_a_job).avg(*self._gpu, *POD, "id", carry=OWNER)
        return mean / (mean.quantile(0.5, *JOB) > _BUSY_JOB)

    def _faulty(self, placed: HelperSeries, faults: Query) -> HelperSeries:
        inventory, gpu = self._inventory, self._gpu
        faulty_or_silent = faults.max(*gpu).otherwise(inventory.info.unless(inventory.seen, on=gpu).max(*gpu))

        def step(own: HelperSeries) -> Query:
            return placed.otherwise(own.past("last", RULER_OUTAGE)).only(faulty_or_silent).top(1, *gpu)

        about = "The Slurm node of each GPU that is faulty or silent, kept because a lost GPU names no pod."
        places = remembered(f"{self._name}:last_place", placed, step, about)
        complete = as_pod(self.counted.latest() >= history.GPUS.latest())
        lost = places.only(inventory.lost, on=gpu)
        return recorded(
            f"{self._name}:faulty",
            lost.unless(complete.named("Slurm no longer counts the lost GPU."))
            .otherwise(places.only(faults, on=gpu).unless(inventory.lost, on=gpu))
            .max(*gpu, *POD, carry=self._descriptive),
            "The faulty and lost GPUs of Slurm nodes.",
        )

    @property
    def faulty_nodes(self) -> Query:
        return as_node(self.faulty.count(*POD))

    @property
    def faulty_undrained(self) -> Query:
        return self.faulty.only(as_pod(history.CLOSED.latest().equals(0)))
