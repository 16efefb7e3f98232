"""How long devices were watched and faulty, and when each failure began, for any set of vendors."""

from collections.abc import Sequence
from dataclasses import replace

from dashgen import (
    BRIDGED_GAP,
    STEP_AHEAD,
    Catalog,
    HelperSeries,
    Query,
    accumulated,
    current_time,
    faulty_devices,
    first_of,
    hardware_alerts,
    newer_than,
    recorded,
    remembered,
)
from dashgen.metrics import amd, ascend, dcgm
from dashgen.units import COUNT, NONE

SAME_FAILURE_WITHIN = "2h"  # longer than a reboot, a restart of the exporter, or a usual pause of the rules
UNKNOWN_DRIVER = "not reported"
NODE = ("catalog", "node")
DEVICE = (*NODE, "device")
KIND = ("catalog", "model", "driver")
_PLACE = ("node", "device")
_SERIAL = "serial_number"

# A node has one driver, so two of its GPUs are enough to read. Ascend's is sampled once a day.
_DCGM_DRIVER = dcgm.usage.SM_CLOCK.matching(device="0|1").per("node", carry=("driver",), merge="group")
_DRIVERS = {
    dcgm.CATALOG: recorded("dcgm_node:driver", _DCGM_DRIVER, "Each node's driver.").in_fleet_file(),
    amd.CATALOG: amd.usage.MEMORY_TOTAL.matching(device="0|1").per("node", carry=("driver",), merge="group"),
    ascend.CATALOG: ascend.chip.DRIVER.over_time("last", "25h")
    .per("node", carry=("driverVersion",), merge="group")
    .label_from("driver", "driverVersion"),
}


class FaultHistory:
    """The helper series behind the reliability page. The catalogs must have signals."""

    def __init__(self, catalogs: Sequence[Catalog]) -> None:
        self._catalogs = catalogs
        counts = first_of([_known(c).count(*_node_and_model(c)).with_label("catalog", c.name) for c in catalogs])
        about = "Each node's devices, lost ones included."
        self.devices = recorded("fleet_node:devices", counts, about, carry=()).in_fleet_file()
        self._drivers = self._remembered_drivers()
        self.kind = tuple(label for label in KIND if label in (*self.devices.labels, "driver"))

        about = "The faulty devices of each node that can be judged. A silent node keeps its last figure."
        by_node = first_of([_faulty_by_node(catalog) for catalog in catalogs])
        faulty = recorded("fleet_node:faulty", by_node, about, carry=()).in_fleet_file()
        watched = self.devices.only(faulty, on=NODE)
        since = "since the last evaluation"
        self.known, self.watched, self.faulty = (
            accumulated(f"fleet:{name}_seconds", (count * self._drivers).as_unit(COUNT).sum(*self.kind), about)
            for name, count, about in (
                ("known", self.devices, f"Device-seconds {since}."),
                ("watched", watched, f"Device-seconds {since}, on nodes that could be judged."),
                ("faulty", faulty, f"Device-seconds with a fault {since}."),
            )
        )
        self.running = accumulated("fleet:judged_seconds", self.devices.aggregate("group", ()), f"Seconds {since}.")
        self._failures = self._recorded_failures()

    def failures(self) -> Query:
        """When each failure of the time range began."""
        return self._began("$__range", start="$__range", end="")

    def failures_ahead(self) -> Query:
        """Likewise for the step that starts at each point of a graph."""
        return self._began("$__interval", start="", end=STEP_AHEAD)

    def _began(self, window: str, start: str, end: str) -> Query:
        """Between two offsets. A failure that began just before is left out, though still recorded."""
        key = (*DEVICE, "hour")
        earlier = self._failures.past("last", "15m", offset=start)
        return self._failures.past("min", window, offset=end).top(1, *key, lowest=True).unless(earlier, on=key)

    def _remembered_drivers(self) -> HelperSeries:
        nodes = self.devices.aggregate("group", NODE).as_unit(NONE)
        read = [
            query.as_unit(NONE).with_label("catalog", catalog.name)
            for catalog, query in _DRIVERS.items()
            if catalog in self._catalogs
        ]

        def step(own: HelperSeries) -> Query:
            found = first_of([*read, own.only(nodes), nodes]).top(1, *NODE)
            return found.label_from("driver", "driver", {"": UNKNOWN_DRIVER})

        like = replace(nodes, carry=("driver",))
        return remembered("fleet_node:driver", like, step, "Each node's driver, as last reported.").in_fleet_file()

    def _alerted(self) -> HelperSeries:
        serials = tuple(dict.fromkeys(label for each in self._catalogs for label in _serial_labels(each))) or (_SERIAL,)
        alerts = hardware_alerts(self._catalogs, ("model", *serials)).top(1, *DEVICE)
        named = alerts.label_from("serial", serials, {":*(.*?):*": "$1"})  # an alert has at most one of them
        about = "The gravest alert on each device's hardware, or on a whole node's."
        gravest = named.max(*DEVICE, carry=("alertname", "model", "serial"))
        return recorded("fleet_device:alerted", gravest, about).in_fleet_file()

    def _recorded_failures(self) -> HelperSeries:
        alerted = self._alerted()

        def step(own: HelperSeries) -> Query:
            going_on = own.past("min", SAME_FAILURE_WITHIN).only(alerted)
            return going_on.otherwise(current_time(self._described(alerted))).top(1, *DEVICE, lowest=True)

        about = "Since when each has been failing, and its first alert. A return after a short pause is no new failure."
        since = remembered("fleet_device:failing_since", alerted, step, about).in_fleet_file()
        about = (
            "Each failure for its first minutes, so that months of them are quick to count. `hour` tells them apart."
        )
        labels = (*DEVICE, "alertname", "serial", "model")
        new = (newer_than(since, "10m") / 3600).apply("floor").max(*labels).value_as("hour")
        return recorded("fleet_device:failure", current_time(new * self._drivers), about).in_fleet_file()

    def _described(self, alerted: Query) -> Query:
        """With the model for an alert on a whole node, and the serial number where alerts do not have it."""
        found = []
        for catalog in self._catalogs:
            if _SERIAL in (known := _known(catalog)).carry:
                # A lost device's index may have passed to its neighbour, and then no number is better than a wrong one.
                certain = known.only(known.count(*_PLACE).equals(1)).label_from("serial", _SERIAL)
                serial = certain.max(*_PLACE, carry=("serial",)).with_label("catalog", catalog.name)
                found.append(alerted.not_carrying("serial") * serial)
        if "model" in self.devices.labels:
            model = self.devices.top(1, *NODE).max(*NODE, carry=("model",)).as_unit(NONE)
            found.append(alerted.having("device", "").not_carrying("model") * model)
        return first_of([*found, alerted])


def _known(catalog: Catalog) -> Query:
    assert catalog.signals is not None
    return catalog.inventory.info if catalog.inventory else catalog.signals.devices


def _node_and_model(catalog: Catalog) -> tuple[str, ...]:
    return ("node", "model") if "model" in _known(catalog).labels else ("node",)


def _serial_labels(catalog: Catalog) -> tuple[str, ...]:
    return tuple(label for label in _known(catalog).key if label not in _PLACE)


def _faulty_by_node(catalog: Catalog) -> Query:
    now, by = faulty_devices(catalog), _node_and_model(catalog)
    return now.sum(*by).otherwise(now.past("last", BRIDGED_GAP).sum(*by)).with_label("catalog", catalog.name)
