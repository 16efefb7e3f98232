"""Device-hours, energy and cost over the time range, by namespace, account and model."""

from dashgen import Accumulated, Query, Site, accumulated, bridged, units
from dashgen.dashboards.usage import jobs, pods, power

_OWNER = ("catalog", "namespace", "account", "model")
_HELD = bridged((*pods.HELD.values(), jobs.HELD))

HELD = accumulated("usage:held_seconds", (_HELD > 0).sum(*_OWNER), "Device-seconds held since the last evaluation.")
IDLE = accumulated(
    "usage:idle_seconds", (bridged((*pods.IDLE, jobs.IDLE)) >= 0).sum(*_OWNER), "Those of them that were idle."
)
ENERGY = accumulated("usage:energy_joules", (bridged(power.POWER) > 0).sum(*_OWNER), "The energy of held devices.")
WATCHED = accumulated("usage:watched_seconds", _HELD.aggregate("group", ()), "For how long an exporter reported.")
_OF_USERS = (bridged([jobs.IDLE]) > 0).having("user", ".+").sum("namespace", "user")
IDLE_BY_USER = accumulated("usage_slurm:idle_seconds", _OF_USERS, "The idle device-seconds of each Slurm user.")


def hours(devices: Accumulated) -> Query:
    return devices.total().in_unit(units.HOURS)


def about_prices(site: Site) -> str:
    if site.cost.device_hour is None:
        return "At the prices in `cost.models`. Other models are left out, unless you set `cost.device_hour`."
    general = f"{site.cost.device_hour:g} {site.cost.currency} a device-hour"
    return f"At the prices in `cost.models`, or else at {general}." if site.cost.models else f"At {general}."
