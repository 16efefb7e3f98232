"""The usage dashboard."""

from collections.abc import Callable

from dashgen import (
    Accumulated,
    Column,
    Dashboard,
    Graph,
    Level,
    Line,
    Note,
    Panel,
    Query,
    Row,
    Site,
    SitePanel,
    Stat,
    Table,
    Variable,
    units,
    with_team,
)
from dashgen.dashboards.usage.totals import ENERGY, HELD, IDLE, WATCHED, about_prices, hours

_NONE = "No workload was seen to hold a device"
_NO_LOAD = "No load is known"
_UNPRICED = "Hours without a price"
_ABOUT_UNPRICED = (
    'Held hours that the costs leave out. Name each model in `cost.models` as the table "By model" spells it, '
    "or set `cost.device_hour`."
)
_HELD_HOURS, _IDLE_HOURS = hours(HELD).sum(), hours(IDLE).sum()
_WATCHED = hours(WATCHED).sum()
# It has the needs of the idle hours alone: a site that cannot know them gets no such panel.
_IDLE_OR_NOTHING = _IDLE_HOURS.depending(lambda _: _IDLE_HOURS.or_zero(_WATCHED.unless(_HELD_HOURS)))
_IDLE_SHARE = _IDLE_HOURS / _HELD_HOURS


def _cost(title: str, devices: Accumulated, about: str, unpriced: Panel) -> SitePanel:
    def choose(site: Site) -> Panel:
        if not site.cost.has_prices:
            return unpriced
        return Stat(title, f"{about} {about_prices(site)}", devices.cost(site).sum(), decimals=2, width=3)

    return SitePanel(title, about, hours(devices), choose)


def _unpriced(site: Site) -> Panel:
    left_out = hours(HELD.without_own_price(site)).sum().or_zero(_WATCHED).as_unit(units.NONE)
    return Stat(_UNPRICED, _ABOUT_UNPRICED, left_out, levels=(Level(0.05, "orange"),), decimals=1, width=4)


_HEADLINE = (
    Stat(
        "Held hours",
        "Device-hours that pods and Slurm jobs held. A shared or divided device is split among its holders.",
        _HELD_HOURS.or_zero(_WATCHED).as_unit(units.NONE),
        decimals=1,
        width=3,
    ),
    Stat(
        "Idle hours",
        "Device-hours held while idle: below the threshold of the vendor's or Slurm's alert on idle allocations. "
        "A device without a reading is never taken for idle.",
        _IDLE_OR_NOTHING.as_unit(units.NONE),
        decimals=1,
        no_value=_NO_LOAD,
        width=3,
    ),
    Stat(
        "Energy",
        "Board power of the held devices. Free devices, hosts and cooling are not included.",
        ENERGY.total().sum().in_unit(units.WATT_HOURS),
        decimals=1,
        no_value="No power is known",
        width=3,
    ),
    _cost(
        "Cost",
        HELD,
        "Of the held hours.",
        Note("Cost", "Set `cost.device_hour` or `cost.models` in dashgen.yaml.", width=3, height=4),
    ),
    SitePanel(
        _UNPRICED,
        _ABOUT_UNPRICED,
        _HELD_HOURS,
        _unpriced,
        when=lambda site: site.cost.has_prices and site.cost.device_hour is None,
    ),
    _cost(
        "Cost of idle hours",
        IDLE,
        "The part of the cost that bought no work.",
        Stat("Idle share", "Of the held hours.", _IDLE_SHARE, decimals=0, no_value=_NO_LOAD, width=3),
    ),
    Stat(
        "Range with data",
        "The share of the time range in which the rules ran and an exporter reported, in the chosen cluster that has "
        "the least. The totals cover only that part, and are not scaled up.",
        WATCHED.share_of_range().min(),
        color="orange",
        levels=(Level(0.98, "green"),),
        decimals=1,
        width=3,
    ),
)


def _table(title: str, about: str, site: Site, *labels: str) -> Table:
    def by(query: Query) -> Query:
        owned = with_team(query, otherwise="no team") if "team" in labels else query
        return owned.sum(*labels, across_clusters="namespace" not in labels)

    figures = (
        ("Held", HELD, hours(HELD)),
        ("Idle", IDLE, hours(IDLE)),
        ("Energy", ENERGY, ENERGY.total().in_unit(units.WATT_HOURS)),
    )
    known = [(name, query) for name, source, query in figures if source.is_recorded(site)]
    columns = [Column(name, by(query), decimals=1, width=130) for name, query in known]
    about = f"{about} A dash is a figure that the exporters do not give."
    if site.cost.has_prices:
        about += f" {about_prices(site)}"
        for name, devices in (("Cost", HELD), ("Idle cost", IDLE)):
            if devices.is_recorded(site):
                columns.append(Column(name, by(devices.cost(site)), decimals=2, width=160))
    return Table(title, about, labels, tuple(columns), ranked=True, no_value=_NONE, width=24, height=9)


def _by_team(title: str, about: str, site: Site) -> Panel:
    if not site.has_teams:
        return Note("", "Set `teams` or `kubernetes.team_label` in dashgen.yaml to see these by team.", height=2)
    return _table(title, about, site, "team")


def _by_owner(title: str, about: str, site: Site) -> Panel:
    return _table(title, about, site, *["team"] * site.has_teams, "namespace", *["account"] * site.runs("slurm"))


def _of_site(title: str, about: str, make: Callable[[str, str, Site], Panel]) -> SitePanel:
    return SitePanel(title, about, _HELD_HOURS, lambda site: make(title, about, site))


_TABLES = (
    _of_site(
        "By team",
        "The teams are as the settings have them today. Idle time and energy that slurmctld cannot attribute to an "
        'account are booked to "no team", unless a team has the Slurm cluster\'s namespace.',
        _by_team,
    ),
    _of_site(
        "By namespace and account",
        "Slurm's rows have the namespace of the Slurm cluster, and no account where that is not certain.",
        _by_owner,
    ),
    _of_site(
        "By model",
        "Where only Kubernetes knows of a pod, its resource stands for the model.",
        lambda title, about, site: _table(title, about, site, "model"),
    ),
)


def _mean(devices: Accumulated) -> Query:
    """Over all the evaluations in each step, so that no step misses a job."""
    return (devices.total_ahead().sum("cluster") / WATCHED.total_ahead()).as_unit(units.COUNT).sum()


def _trend(title: str, about: str, site: Site) -> Panel:
    lines = (("held", HELD, "blue"), ("idle", IDLE, "orange"))
    drawn = tuple(Line(_mean(devices), name, color) for name, devices, color in lines if devices.is_recorded(site))
    return Graph(title, about, drawn, ahead=True, no_value=_NONE, width=24, height=7)


_TREND = _of_site(
    "Devices held and idle",
    "The mean of the step that starts at each point, up to now for the last. "
    "Where idle devices are known, the gap between the lines does the work.",
    _trend,
)

DASHBOARD = Dashboard(
    "usage",
    "Usage",
    "Device-hours held and idle, energy and cost, by team, namespace, Slurm account and model.",
    (Row("", (*_HEADLINE, _TREND)), Row("Who held what", _TABLES)),
    variables=tuple(Variable(label, HELD.series, past=True) for label in ("model", "namespace", "account")),
    time_range="7d",
    team_picker=False,  # it would narrow either namespaces or accounts, and a team may have both
)
