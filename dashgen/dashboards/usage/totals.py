"""Device-hours, energy and cost over the time range, by namespace, account and model."""

from dashgen import Accumulated, Query, Site, accumulated, units, with_gaps_bridged
from dashgen.dashboards.usage import jobs, pods, power

_OWNER = ("catalog", "namespace", "account", "model")
_HELD = with_gaps_bridged((*pods.HELD.values(), jobs.HELD))
_IDLE = with_gaps_bridged((*pods.IDLE, jobs.IDLE))
_POWER = with_gaps_bridged(power.POWER)

# The comparisons drop the -1 of nodes on which nothing is held.
HELD = accumulated("usage:held_seconds", (_HELD > 0).sum(*_OWNER), "Device-seconds held since the last evaluation.")
IDLE = accumulated("usage:idle_seconds", (_IDLE >= 0).sum(*_OWNER), "Idle device-seconds since the last evaluation.")
ENERGY = accumulated("usage:energy_joules", (_POWER > 0).sum(*_OWNER), "The energy of held devices.")
WATCHED = accumulated("usage:watched_seconds", _HELD.aggregate("group", ()), "For how long an exporter reported.")
_OF_USERS = (with_gaps_bridged([jobs.IDLE]) > 0).having("user", ".+").sum("namespace", "user")
IDLE_BY_USER = accumulated("usage_slurm:idle_seconds", _OF_USERS, "The idle device-seconds of each Slurm user.")


def hours(devices: Accumulated) -> Query:
    return devices.total().in_unit(units.HOURS)


def about_prices(site: Site) -> str:
    if site.cost.device_hour is None:
        return "At the prices in `cost.models`. Other models are left out, unless you set `cost.device_hour`."
    general = f"{site.cost.device_hour:g} {site.cost.currency} a device-hour"
    return f"At the prices in `cost.models`, or else at {general}." if site.cost.models else f"At {general}."
