"""Availability and failures over the time range, and the devices and nodes that keep failing."""

from collections.abc import Sequence

from dashgen import (
    Catalog,
    Column,
    Dashboard,
    Graph,
    LabelColumn,
    Level,
    Line,
    Panel,
    Query,
    Row,
    Stat,
    Table,
    Variable,
    units,
)
from dashgen.dashboards.reliability.history import DEVICE, NODE, SAME_FAILURE_WITHIN, FaultHistory

_DAY = 86_400
_DAYS = units.Unit("days", units.SECONDS.dimension, "locale", _DAY)
_DATE = units.Unit("date", units.NONE.dimension, "dateTimeAsIso")
_AVAILABILITY = "The share of watched device-hours in which the device did not count as Faulty."
_FAILURE = (
    "A failure begins with a warning or critical alert on a device's hardware, or on a whole node's, that had none "
    f"for {SAME_FAILURE_WITHIN}. Its kind is that first alert."
)
_RATE = "Failures for each 1,000 watched device-days."
_NONE = "No failure in the time range"
_DEVICE_COLUMNS = ("node", LabelColumn("device", width=70), LabelColumn("serial", "UUID or serial number", width=400))


def reliability_dashboard(catalogs: Sequence[Catalog]) -> Dashboard | None:
    vendors = [catalog for catalog in catalogs if catalog.signals]
    if not vendors:
        return None
    history = FaultHistory(vendors)
    model = ("model",) if "model" in history.kind else ()
    return Dashboard(
        "reliability",
        "Reliability",
        "Availability and failures by kind, model and driver, and the devices and nodes that keep failing.",
        (
            Row("", _headline(history)),
            Row("Again and again", _repeats(history, model)),
            Row("Over time", _trends(history, model)),
            Row("By kind, model and driver", _breakdowns(history, model), collapsed=True),
            Row("Each failure", (_latest(history),), collapsed=True),
        ),
        variables=tuple(Variable(label, history.devices, past=True) for label in model),
        time_range="30d",
    )


def _sum(query: Query, *by: str) -> Query:
    return query.sum(*by, across_clusters=True)


def _availability(history: FaultHistory, *by: str) -> Query:
    return 1 - _sum(history.faulty.total(), *by) / _sum(history.watched.total(), *by)


def _device_days(history: FaultHistory, *by: str) -> Query:
    return _sum(history.watched.total(), *by).in_unit(_DAYS)


def _failures(history: FaultHistory, *by: str) -> Query:
    """0 only where devices were watched."""
    return history.failures().count(*by, across_clusters=True).or_zero(_device_days(history, *by))


def _rate(history: FaultHistory, *by: str) -> Query:
    return (_failures(history, *by) / _device_days(history, *by).as_unit(units.NONE) * 1000).as_unit(units.NONE)


def _headline(history: FaultHistory) -> tuple[Panel, ...]:
    unwatched = 1 - _sum(history.watched.total()) / _sum(history.known.total())
    return (
        Stat("Availability", _AVAILABILITY, _availability(history), decimals=2),
        Stat(
            "Hours with a fault",
            "Device-hours that availability leaves out.",
            _sum(history.faulty.total()).in_unit(units.HOURS),
            decimals=1,
        ),
        Stat("Failures", _FAILURE, _failures(history)),
        Stat("Per 1,000 device-days", _RATE, _rate(history), decimals=1),
        Stat(
            "Not watched",
            "The share of device-hours on nodes that could not be judged, as when a node or its exporter is down. "
            "They count neither for nor against availability.",
            unwatched.apply("clamp_min", 0),
            decimals=2,
        ),
        Stat(
            "Range with data",
            "The share of the time range in which the rules ran, in the cluster where that is least.",
            history.running.share_of_range().min(),
            color="orange",
            levels=(Level(0.98, "green"),),
            decimals=1,
        ),
    )


def _repeats(history: FaultHistory, model: tuple[str, ...]) -> tuple[Panel, ...]:
    failures = history.failures()

    def table(title: str, about: str, labels: tuple[str | LabelColumn, ...], counts: Query, width: int) -> Table:
        column = Column("Failures", counts, levels=(Level(2, "orange"),), width=80)
        return Table(title, f"{about} {_FAILURE}", labels, (column,), limit=50, no_value=_NONE, width=width, height=10)

    of_devices = failures.having("device", ".+").count(*DEVICE, "serial", *model)
    about = "The 50 with the most failures. The number names the hardware that failed, also after it was replaced."
    return (
        table("Devices that fail most", about, (*_DEVICE_COLUMNS, *model), of_devices, 17),
        table(
            "Nodes that fail most",
            "The 50 with the most, their devices' included.",
            ("node",),
            failures.count(*NODE),
            7,
        ),
    )


def _trends(history: FaultHistory, model: tuple[str, ...]) -> tuple[Panel, ...]:
    def bars(title: str, label: str) -> Graph:
        began = history.failures_ahead().count(label, across_clusters=True)
        about = f"Each bar counts all that began in its step, up to now for the last. {_FAILURE}"
        lines = (Line(began, f"{{{label}}}"),)
        return Graph(title, about, lines, stacked=True, bars=True, ahead=True, decimals=0, no_value=_NONE, width=12)

    faulty = _sum(history.faulty.total_ahead()) / _sum(history.watched.total_ahead())
    return (
        Graph(
            "Share with a fault",
            "Of the watched device-hours of the step that starts at each point. Availability is the rest.",
            (Line(faulty.in_unit(units.PERCENT), "faulty"),),
            ahead=True,
            width=12,
        ),
        bars("Failures by kind", "alertname"),
        *(bars(f"Failures by {label}", label) for label in (*model, "driver")),
    )


def _breakdowns(history: FaultHistory, model: tuple[str, ...]) -> tuple[Panel, ...]:
    def table(title: str, *by: str) -> Table:
        columns = (
            Column("Device-days", _device_days(history, *by), decimals=1, width=110),
            Column("Availability", _availability(history, *by), decimals=2, width=100),
            Column("Failures", _failures(history, *by), width=80),
            Column("Per 1,000 device-days", _rate(history, *by), decimals=1, width=180),
        )
        about = f"{_AVAILABILITY} {_RATE} A rate from few device-days says little."
        return Table(title, about, by, columns, ranked=True, width=24 if len(by) > 1 else 16, height=10)

    kinds = Column("Failures", history.failures().count("alertname", across_clusters=True), width=80)
    labels = (LabelColumn("alertname", "First alert"),)
    return (
        Table("By kind", _FAILURE, labels, (kinds,), ranked=True, no_value=_NONE, width=8, height=10),
        *(table("By model", label) for label in model),
        table("By driver", "driver", *model),
    )


def _latest(history: FaultHistory) -> Table:
    return Table(
        "Latest failures",
        f"The last 100 of the time range. {_FAILURE}",
        (LabelColumn("alertname", "First alert"), *_DEVICE_COLUMNS, "driver"),
        (Column("Began", (history.failures() * 1000).as_unit(_DATE), width=170),),
        limit=100,
        no_value=_NONE,
        width=24,
        height=12,
    )
