"""One workload or Slurm job: its devices side by side, and what went wrong on its nodes while it ran."""

from collections.abc import Iterator, Sequence

from dashgen import (
    Catalog,
    Column,
    Dashboard,
    Graph,
    HelperSeries,
    LabelColumn,
    Line,
    Panel,
    Query,
    Row,
    Stat,
    Table,
    Timeline,
    Variable,
    firing_alerts,
    first_of,
    signals,
)
from dashgen.dashboards.job.holdings import PLACE, POD, Holding, holdings, workload_pods
from dashgen.metrics import amd, dcgm, fabric
from dashgen.rules.amd import thermal as amd_thermal
from dashgen.rules.dcgm import thermal as dcgm_thermal

_MOST_ROWS = 256
_DEVICE = "{node} {device}"
_NO_READING = "No utilization in the time range"
_ON_ITS_NODES = "On its nodes while it ran and for 15 minutes after, also on devices that others hold."
_SIGNALS = {
    signals.POWER: ("Power", "A device that only waits for its peers can look busy, but draws less."),
    signals.MEMORY_USED: ("Memory used", "A line that climbs alone is a leak or an uneven shard."),
    signals.TEMPERATURE: ("Temperature", "The hottest device is the first to slow down."),
}


def job_dashboard(catalogs: Sequence[Catalog]) -> Dashboard | None:
    sources = list(holdings(catalogs))
    if not sources:
        return None
    pods = workload_pods(sources)
    return Dashboard(
        "job",
        "One job",
        "A workload's or Slurm job's devices side by side, and the faults on its nodes while it ran.",
        (
            Row("", tuple(_utilization(sources, pods))),
            Row("Trouble on its nodes", tuple(_trouble(catalogs, pods))),
            Row("Power, memory and temperature", tuple(_readings(catalogs, sources, pods)), collapsed=True),
        ),
        variables=(
            Variable("namespace", pods, past=True),
            Variable("workload", pods, title="Workload or Slurm job", include_all=False, past=True),
            Variable("pod", pods, title="Pod or Slurm node", past=True),
            Variable("node", pods, hidden=True, past=True),  # so that no panel reads the rest of the fleet
        ),
        points=120,
    )


def _of_the_job(queries: Sequence[Query], pods: HelperSeries, window: str = "3m") -> Query:
    """A ruler that writes remotely may store the pods later than the readings, so they count for a while."""
    held = first_of(queries)
    return held.only(pods.past("last", window), on=(*POD, "id") if "id" in held.labels else POD)


def _means(sources: Sequence[Holding], pods: HelperSeries) -> Query:
    return _of_the_job([each.mean_busy.avg(*each.owner, *PLACE) for each in sources], pods, "$__range")


def _utilization(sources: Sequence[Holding], pods: HelperSeries) -> Iterator[Panel]:
    busy = _of_the_job([each.busy.avg(*each.owner, *PLACE) for each in sources], pods)
    mean = _means(sources, pods).avg(*PLACE)
    ran = pods.past("last", "$__range")
    yield Stat("Nodes", "The nodes on which it held a device in the time range.", ran.max("node").count(), width=4)
    about = "The median of its devices' mean utilization, while it held them in the time range."
    yield Stat("Median device", about, mean.quantile(0.5), decimals=0, no_value=_NO_READING, width=6)
    about = "The device with the lowest mean. If that is far below the median, it lags."
    least = mean.top(1, lowest=True)
    yield Stat("Least busy device", about, least, "{node}, device {device}", decimals=0, no_value=_NO_READING, width=14)

    first, *more = (  # one query for all vendors would not fit in a URL
        _means([each for each in sources if each.catalog == catalog], pods)
        .top(_MOST_ROWS, lowest=True)
        .with_label("catalog", catalog)
        for catalog in dict.fromkeys(each.catalog for each in sources)
    )
    yield Table(
        "Devices, least busy first",
        f"Mean utilization while it held each device in the time range, for up to {_MOST_ROWS}. A partition "
        "that reports no load of its own is not listed.",
        ("node", LabelColumn("device", width=80), LabelColumn("pod", links_to_job=False)),
        (Column("Utilization", first, more=tuple(more), bar=True, decimals=0, width=160),),
        ranked=True,
        lowest=True,
        no_value=_NO_READING,
        height=11,
    )
    about = "One line a device. A synchronous job runs at the pace of its slowest, and a drop in all lines is a stall."
    yield Graph("Utilization by device", about, (Line(busy.avg(*PLACE), _DEVICE),), no_value=_NO_READING, height=11)


def _trouble(catalogs: Sequence[Catalog], pods: HelperSeries) -> Iterator[Panel]:
    # A fault often kills the job before its alert fires.
    nodes = pods.past("last", "$__interval").max("node").otherwise(pods.past("last", "15m").max("node"))

    def on_its_nodes(query: Query) -> Query:
        return query.only(nodes, on=("node",))

    alerts = firing_alerts(severity="critical|warning", also=("port",), within="$__interval")
    yield Timeline(
        "Alerts",
        f"Warning and critical alerts, such as on faults, links between devices and ports. {_ON_ITS_NODES}",
        (Line(on_its_nodes(alerts.max("alertname", *PLACE)), f"{{alertname}} {_DEVICE}"),),
        states={1: "firing"},
        color="red",
        no_value="No alert fired",
        width=24,
    )
    throttling = {dcgm.CATALOG: dcgm_thermal.THROTTLED.when, amd.CATALOG: amd_thermal.THROTTLED_SHARE}
    if slowed := [query.aggregate("group", PLACE) for catalog, query in throttling.items() if catalog in catalogs]:
        yield Timeline(
            "Throttling",
            f"Devices that heat or the power supply slowed in the minutes before. {_ON_ITS_NODES}",
            (Line(on_its_nodes(first_of(slowed)), _DEVICE),),
            states={1: "throttled"},
            no_value="None reported",
        )
    if fabric.CATALOG in catalogs:
        risen = {kind: fabric.history.risen(count, "$__rate_interval") for kind, count in fabric.history.COUNTS.items()}
        yield Timeline(
            "Fabric errors",
            f"Ports that counted an error in the minutes before. {_ON_ITS_NODES} node_exporter must know a node by the "
            "same name as the devices' exporter does.",
            tuple(
                Line(on_its_nodes((count > 0).count(*fabric.hosts.PORT)), f"{_DEVICE}/{{port}} {kind}")
                for kind, count in risen.items()
            ),
            states={1: "rising"},
            no_value="None reported",
        )


def _readings(catalogs: Sequence[Catalog], sources: Sequence[Holding], pods: HelperSeries) -> Iterator[Panel]:
    for signal, (title, about) in _SIGNALS.items():
        lines = []
        for catalog in catalogs:
            own = [each for each in sources if each.catalog == catalog.name and "device" in each.holders.labels]
            if own and catalog.signals and (reading := catalog.signals.get(signal)) is not None:
                held = _of_the_job([each.holders.max(*each.owner, *PLACE) for each in own], pods)
                lines.append(Line(reading.ignoring_variables(*POD).max(*PLACE).only(held, on=PLACE), _DEVICE))
        if lines:
            yield Graph(title, f"Of each whole device, while it held that or a part of it. {about}", tuple(lines))
