"""What the GPU dashboards share."""

from dashgen import Column, Fleet, LabelColumn, Level, Metric, Query, Site, State, Variable, first_of, units
from dashgen.dashboards import common
from dashgen.metrics.dcgm import CATALOG, derived, health, usage, xid, xid_history
from dashgen.metrics.dcgm.devices import INVENTORY
from dashgen.rules.dcgm import links

GPUS = Fleet((CATALOG,))
MODEL = Variable("model", usage.SM_CLOCK)
GPU = LabelColumn("device", "GPU", width=70)
FLAG = {0: State("no", "green"), 1: State("yes", "red")}

_XID_COLORS = {"fatal": "red", "error": "orange", "application": "blue"}


def xid_states(site: Site) -> dict[int, State]:
    """Each code in the colour of its class at this site."""
    colors = {known: color for name, color in _XID_COLORS.items() for known in xid.of_class(name, site)}
    states = {known.code: State(f"{known.code}: {known.name}", color) for known, color in colors.items()}
    return {0: State("none", "green"), **dict(sorted(states.items()))}


FATAL_XID = LabelColumn("xid", "Fatal XID", states=xid_states, width=250)
IDENTITY = (LabelColumn("serial", "UUID", width=350), LabelColumn("pci_bus_id", "PCI address", width=150))


def identified(query: Query) -> Query:
    """With the UUID in the label `serial`. The exporter fills just one of `UUID` and `uuid`, so they are joined."""
    return query.label_from("serial", derived.GPU, {"(.*):(.*)": "$1$2"})


def _state(choices: list[Query]) -> Column:
    return Column("State", identified(first_of(choices)).as_unit(units.NONE), states=common.DEVICE_STATES, width=90)


def _in_words(title: str, metric: Metric, colors: dict[int, str], width: int | None = None) -> Column:
    states = {code: State(text, colors.get(code, "")) for code, text in metric.states.items()}
    return Column(title, metric.per_device(), states=states, width=width)


# These keep a row for a lost GPU, whose own series have gone.
STATE = _state(common.device_states(CATALOG))
STATE_IF_FAULTY = _state(common.device_states(CATALOG, only_trouble=True))
HAS_FATAL_XID = Column("Has a fatal XID", INVENTORY.described(xid_history.FATAL), hidden=True)
ADVICE = _in_words("Driver's advice", health.RECOVERY_ACTION, dict.fromkeys((1, 2, 3, 4), "red"), 130)
FABRIC_MANAGER = _in_words("Fabric Manager", health.FABRIC_MANAGER, {1: "red", 2: "orange", 3: "green", 4: "red"}, 130)
FABRIC_HEALTH = _in_words("Fabric", health.FABRIC_HEALTH, {1: "green", 2: "red", 3: "orange"})
FAILED_RECOVERIES = Column(
    "Failed recoveries", health.NVLINK_RECOVERIES_FAILED.per_device(), levels=common.BAD, width=140
)
CRC_ERRORS = Column(
    "CRC errors",
    derived.NVLINK_CRC_RATE,
    levels=(Level(links.NVLINK_CRC, "orange"), Level(links.NVLINK_FAILING, "red")),
)
