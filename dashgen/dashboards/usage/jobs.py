"""What Slurm's jobs hold. `namespace` is the Slurm cluster's, and `account` is left out where it is not certain."""

from dashgen import BRIDGED_GAP, HelperSeries, Query, recorded
from dashgen.dashboards.usage.by_node import JOB_RULES, first_for_each, held_devices, idle_devices, or_vacant
from dashgen.metrics.joins import slurm_gpus
from dashgen.metrics.joins.slurm_vendor import SlurmGpus
from dashgen.metrics.joins.slurmd import POD, as_pod
from dashgen.metrics.slurm import derived, history
from dashgen.metrics.slurm.derived import NODE, SLURM
from dashgen.metrics.slurm.history import OWNER, lately
from dashgen.metrics.slurm.slurmctld import owners
from dashgen.units import COUNT, RATIO

_BY_OWNER = (SLURM, "account", "model")


def _device_share() -> Query:
    """Slurm counts MIG instances and partitions as GPUs. A node that no exporter reports has no model."""
    gpus = history.GPUS.latest() > 0
    whole = (gpus * 0 + 1).as_unit(RATIO)
    places = slurm_gpus.of_any_vendor(lambda vendor: vendor.places.count(*POD, "model"))
    commonest = places.top(1, *POD).max(*POD, carry=("model",)) * 0 + places.sum(*POD)
    devices = commonest.label_from("node", "pod").max(*NODE, carry=("model",))
    matched = (devices / gpus).apply("clamp_max", 1).otherwise(whole)
    either = whole.derive(whole.printer, carry=("model",)).depending(
        lambda context: matched if any(context.site.runs(v.exporter) for v in slurm_gpus.VENDORS) else whole
    )
    about = "The part of a device that one of Slurm's GPUs is on each node, with its model."
    return recorded("usage_slurm:device_share", either, about).in_fleet_file(JOB_RULES).top(1, *NODE)


_DEVICE_SHARE = _device_share()
_ACCOUNT_GPUS = recorded(
    "usage_slurm:job_gpus",
    derived.JOB_GPUS.sum(*NODE, "account") > 0,
    "Each account's GPUs on each node, by the syncer.",
).in_fleet_file(JOB_RULES)


def _held() -> HelperSeries:
    by_model = (derived.GPUS_ALLOCATED * _DEVICE_SHARE).sum(SLURM, "model")
    about = "The devices that each Slurm cluster's jobs hold."
    models = recorded("usage_slurm:allocated", by_model, about).in_fleet_file(JOB_RULES)
    # slurmctld counts an account's GPUs over the whole cluster, so their model is known only if there is just one.
    in_use, accounts = models > 0, owners.ACCOUNTS["gpus"].per(SLURM, "account")
    sole = in_use.only(in_use.count(SLURM).equals(1)).max(SLURM, carry=("model",))
    of_accounts = (accounts / accounts.sum(SLURM) * sole.otherwise(in_use.sum(SLURM))).max(*_BY_OWNER)
    unowned = models.unless(in_use.only(owners.MARKER.over_time("present", BRIDGED_GAP).per(SLURM)), on=(SLURM,))
    about = "The GPUs that each account holds, by slurmctld."
    counted = recorded("usage_slurm:by_account", of_accounts, about).in_fleet_file(JOB_RULES)
    held = first_for_each((SLURM,), (_ACCOUNT_GPUS * _DEVICE_SHARE).sum(*_BY_OWNER), counted, unowned)
    # One source answers for a whole Slurm cluster, which is therefore the `node` that may fall silent.
    return held_devices("slurm", held.label_from("node", SLURM).max("node", *_BY_OWNER), JOB_RULES)


_ALLOCATED = lately(history.GPUS_ALLOCATED)
_FILLED = (_ALLOCATED > 0) / lately(history.GPUS)
_SOLE_ACCOUNT = _ACCOUNT_GPUS.only(_ACCOUNT_GPUS.count(*NODE).equals(1)).max(*NODE, carry=("account",))
_NODE_SHARE = recorded(
    "usage_slurm:node_account",
    ((_SOLE_ACCOUNT * 0).as_unit(RATIO) + _FILLED).otherwise(_FILLED),
    "The allocated share of each node that has jobs, with their account if they all have the same.",
).in_fleet_file(JOB_RULES)


def _traced(vendor: SlurmGpus) -> Query:
    return vendor.in_jobs.having("id", "", negate=True)


def _idle() -> HelperSeries:
    def in_jobs(vendor: SlurmGpus) -> Query:
        by = (*POD, *OWNER)
        return (_traced(vendor) < slurm_gpus.IDLE_BELOW).count(*by).or_zero(_traced(vendor).count(*by))

    counted = slurm_gpus.of_any_vendor(in_jobs).label_from("node", "pod").max(*NODE, *OWNER)
    about = "Idle GPUs whose job is certain, by owner."
    traced = recorded("usage_slurm:idle_in_jobs", counted, about).in_fleet_file(JOB_RULES)
    owner = history.SOLE_JOB.top(1, *NODE).max(*NODE, carry=("user",)).as_unit(RATIO) * 0
    known = ((_NODE_SHARE + owner).otherwise(_NODE_SHARE) * 0).as_unit(COUNT)
    of_node = (known + slurm_gpus.IDLE_COUNT).max(*NODE, *OWNER)
    idle = (first_for_each(NODE, traced, of_node) * _DEVICE_SHARE).max("node", "user", *_BY_OWNER)
    return idle_devices("slurm", or_vacant(idle, history.GPUS_ALLOCATED.equals(0).max("node")), JOB_RULES)


def shares(vendor: SlurmGpus, *gpu: str) -> HelperSeries:
    """Slurm does not say which GPUs it has allocated. One is held if it is traced to a job, busy, or on a full node."""
    parts = vendor.in_jobs
    part = tuple(label for label in parts.key if label != "id")
    # Utilization is at most 1, so the 1 of a full node lets every GPU pass.
    full = as_pod(_NODE_SHARE, carry=("account",)).top(1, *POD).apply("floor")
    likely = parts.having("id", "").max(*part) + full >= slurm_gpus.IDLE_BELOW
    owned = (*gpu, SLURM, "account")
    held = _traced(vendor).count(*owned).otherwise(likely.count(*owned)) / parts.count(*gpu)
    about = "The part of each GPU of a Slurm node that an account's jobs hold, or 0."
    every = first_for_each(gpu, held, parts.max(*gpu) * 0, carry=("node", "model"))
    return recorded(f"usage_slurm_{vendor.catalog}:share", every, about, ("model", "node")).in_fleet_file(JOB_RULES)


HELD, IDLE = _held(), _idle()
