"""The board power of held devices. Each vendor's is read once, for pods and jobs together, to spare the ruler."""

from dataclasses import replace

from dashgen import Catalog, HelperSeries, Query, Site, recorded, recorded_by_node
from dashgen.dashboards.usage import jobs, pods
from dashgen.dashboards.usage.by_node import BY_OWNER, JOB_RULES, first_for_each
from dashgen.metrics import amd, ascend, dcgm
from dashgen.metrics.hami.devices import INVENTORY as HAMI
from dashgen.metrics.joins import slurm_gpus
from dashgen.metrics.slurm.history import lately
from dashgen.units import RATIO, WATTS


def _hami_shares() -> HelperSeries:
    """A pod that is alone on a GPU causes all its power, however little memory it has."""
    shares = HAMI.described(pods.equal_shares(HAMI, "device_uuid")).sum("device_uuid", "namespace")
    every = first_for_each(("device_uuid",), shares, HAMI.info * 0, carry=("node", "model"))
    by_uuid = every.label_from("UUID", "device_uuid").max("UUID", "namespace", carry=("node", "model"))
    about = "The part of each GPU that a namespace's pods use, or 0."
    return recorded("usage_hami:share", by_uuid, about).in_fleet_file(JOB_RULES)


def _watts(catalog: Catalog, held: HelperSeries, slurm: HelperSeries | None, hami: HelperSeries | None) -> HelperSeries:
    assert catalog.signals and catalog.signals.power is not None
    power = catalog.signals.power

    def from_sources(in_jobs: HelperSeries | None, in_hami: HelperSeries | None) -> Query:
        # A GPU of a Slurm node is its job's, not the slurmd pod's.
        sources = [] if in_jobs is None else [in_jobs, lately(in_jobs)]
        sources += [pods.SHARES[catalog.name], *([] if in_hami is None else [in_hami])]
        by = (*BY_OWNER, *["account"] * (in_jobs is not None))
        watts = (first_for_each(power.key, *sources, carry=BY_OWNER).as_unit(RATIO) * power).sum(*by)
        vacant = held.max("node") < 0
        for other in (in_jobs, in_hami):
            vacant = vacant if other is None else vacant.unless(lately(other), on=("node",))
        return first_for_each(("node",), watts, vacant).as_unit(WATTS)

    def at_site(site: Site) -> Query:
        return from_sources(slurm if site.runs("slurm") else None, hami if site.runs("hami") else None)

    own = replace(from_sources(slurm, hami), exporters=(catalog.exporter,), metrics=power.metrics, needs_any_of=())
    about = "What the held devices draw, or -1 where none is held."
    watts = own.depending(lambda context: at_site(context.site))
    return recorded_by_node(catalog.name, f"usage_{catalog.name}:watts", watts, about, JOB_RULES)


POWER = (
    _watts(dcgm.CATALOG, pods.HELD["dcgm"], jobs.shares(slurm_gpus.DCGM, *dcgm.derived.GPU), _hami_shares()),
    _watts(amd.CATALOG, pods.HELD["amd"], jobs.shares(slurm_gpus.AMD, "node", "device"), None),
    _watts(ascend.CATALOG, pods.HELD["ascend"], None, None),
)
