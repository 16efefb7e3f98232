"""Which devices a site has, which of them are lost, and who holds them."""

from dataclasses import replace

from dashgen.dsl.arguments import require
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.exporter_health import TARGET_KEY, ExporterHealth
from dashgen.dsl.helper_series import HelperSeries, recorded, remembered
from dashgen.dsl.lowered import CLUSTER, Context, Lowered
from dashgen.dsl.memory import LOOKBACK, RULER_OUTAGE, current_time, first_seen, held, last_seen, newer_than, older_than
from dashgen.dsl.query import Labels, Query, distinct, first_of
from dashgen.dsl.series import HOLD
from dashgen.dsl.threshold import Threshold
from dashgen.dsl.units import NONE
from dashgen.expr.tree import Aggregate, Number

_JUST_BEFORE = "2m"  # a device counts as new for this long, so that one failed evaluation does not hide its arrival
_LOST_AFTER_SECONDS = 180  # behind the node's other devices; a starting exporter may list them one by one


class DeviceInventory:
    """The helper series that know a catalog's devices, so that no alert has to.

    `devices` has a series for each device that reports now. Its key should hold a serial number, so that other
    hardware under the same name inherits nothing, and it carries `node`, `device` and whatever else describes one.
    It may be a helper series that also has `job` and `instance`, so that ExporterHealth can read the same one.
    `holders` has a series for each device and each `namespace` and `pod` that holds it, and `utilization`
    has their utilization. Where indexes change, as on repartitioning, `identity` names the labels of `devices` that
    stay with a device, so that a renumbered one is not lost.
    """

    def __init__(
        self,
        name: str,
        devices: Query,
        exporter: ExporterHealth | None = None,
        holders: Query | None = None,
        utilization: Query | None = None,
        identity: Labels = (),
    ) -> None:
        require("an inventory's devices", devices, Query)
        if not {"node", "device"} <= set(devices.labels):
            raise DeclarationError("an inventory needs a query with node and device: use .per_device().")
        if isinstance(devices, HelperSeries):
            self.seen = devices
            devices = devices.derive(devices.printer, carry=tuple(n for n in devices.carry if n not in TARGET_KEY))
        else:
            self.seen = recorded(f"{name}:seen", devices.as_unit(NONE), "The devices that report now.")
        self.name, self.key, self.devices = name, devices.key, devices
        followed = self.seen.max(*identity, carry=devices.labels) if identity else self.seen
        followed = followed.derive(followed.printer, carry=tuple(n for n in followed.carry if n in devices.labels))
        self.last_seen = last_seen(f"{name}:last_seen", followed, "When each device last reported.")
        newest = recorded(f"{name}:node_last_seen", self.last_seen.max("node"), "When each node last reported.")
        self._node_last_seen = newest
        watched = newer_than(newest, HOLD)
        if exporter and "node" in exporter.dead.labels:
            watched = watched.otherwise(newest.only(exporter.dead.otherwise(exporter.empty), on=("node",)))
        about = "When each node last reported, unless it has left the fleet."
        nodes = recorded(f"{name}:node_seen", watched, about)

        about = "Since when these rules have seen devices in each cluster."
        self.watched_since = first_seen(f"{name}:watched_since", newest.max(), about)
        self.arrived = self._arrivals(followed)

        # These two are nearly always empty, so the rules that read them cost little.
        missing = recorded(f"{name}:missing", self.last_seen < nodes, "Devices that their node's last report lacked.")
        since = self.arrived.unless(missing, on=followed.key).min("node")
        of_old = self.last_seen.unless(self.arrived, on=self.arrived.key).unless(missing, on=followed.key)
        other_machine = (missing < since).unless(of_old, on=("node",))
        other_machine = other_machine.named("No device that reports now was there with it.")
        succeeded = (missing < self.arrived.max("node", "device")).named("A newer device has taken its place.")
        about = "Missing devices that other hardware has replaced."
        replaced = recorded(f"{name}:replaced", other_machine.otherwise(succeeded), about, carry=())
        self.replaced = replaced

        known = self.last_seen.only(nodes, on=("node",)).unless(replaced, on=followed.key)
        if identity:  # a lost device's index may have passed to its neighbour
            known = known.max(*distinct(self.key, identity), carry=devices.labels)
        about = "The devices that the site has, lost ones included."
        self.info = recorded(f"{name}:info", known * 0 + 1, about).recorded_after(replaced)
        lost = (missing < nodes - _LOST_AFTER_SECONDS).unless(replaced, on=followed.key)
        self.lost = recorded(f"{name}:lost", lost, "Devices that have gone from a node that reports.")
        self.holders = None if holders is None else self._by_holder("holders", holders, "The pods on each device.")
        about = "How busy each pod keeps its devices."
        self.utilization = None if utilization is None else self._by_holder("holder_utilization", utilization, about)

    def _arrivals(self, devices: Query) -> HelperSeries:
        """Older arrivals decide nothing, since no device is missed for longer. So few devices have a series."""
        key = distinct(devices.key, ["node"])  # a device that moves to another node is new there
        on_node = replace(devices.max(*key, carry=("device",)), carry=() if "device" in key else ("device",))
        new = on_node.unless(self.last_seen.past("last", RULER_OUTAGE, offset=_JUST_BEFORE), on=key)
        new = new.only(older_than(self.watched_since, _JUST_BEFORE).named("At first, none is newer than another."))

        def step(own: HelperSeries) -> Query:
            return newer_than(own.past("min", RULER_OUTAGE), LOOKBACK).otherwise(current_time(new))

        about = f"When each device joined its node, if that was within {LOOKBACK}."
        return remembered(f"{self.name}:arrived", on_node.as_unit(NONE), step, about).recorded_after(self.last_seen)

    def _by_holder(self, name: str, query: Query, about: str) -> HelperSeries:
        carry = tuple(label for label in query.carry if label in self.devices.labels)
        return recorded(f"{self.name}:{name}", query, about, carry).recorded_after(self.seen)

    def suspects(self, *signs: Query) -> HelperSeries:
        """The devices that any of the signs has a series for. Signs should be helper series that few devices have.

        It also has a series without a device for each cluster that has a device 0, so that its loss can be noticed.
        """
        showing = first_of([sign.max(*self.key) for sign in signs])

        def step(own: HelperSeries) -> Query:
            stand_in = own.having("node", "", negate=True).latest().unless(self._node_last_seen, on=())
            stand_in = stand_in.named("After a restart this may run before the list of devices is made again.")
            heartbeat = (
                self.info.having("device", "0")
                .aggregate("group", ())
                .named("One series that shows that this rule runs.")
            )
            return self.info.only(showing).otherwise(stand_in, heartbeat)

        about = "The devices that show any sign of a fault. Alerts join these few rather than the whole fleet."
        # With the shape of `info`, an alert that joins them still depends on its own metrics alone.
        return remembered(f"{self.name}:suspect", self.info, step, about)._as_subset_of(self.info)

    def described(self, query: Query, among: HelperSeries | None = None) -> Query:
        """The query for the site's present devices, with their node, index and model as they are now.

        So an alert keeps its labels through an upgrade that respells them, and ends when its device is replaced.
        `among` is from `suspects`, whose signs must cover the query.
        """
        key = tuple(label for label in self.key if label in query.labels)
        info = self.info if among is None else among

        def one_each(context: Context, wanted: Labels) -> Lowered:
            names = {CLUSTER: (context.site.cluster_label,), **{name: (name,) for name in distinct(key, wanted)}}
            pairing = (context.site.cluster_label, *key)
            return Lowered(Aggregate("topk", info.selector(context), pairing, Number(1)), names, extra_labels=True)

        own = replace(query, carry=tuple(label for label in query.carry if label not in info.labels))
        carry = tuple(label for label in info.labels if label not in key)
        return own * info.derive(one_each, key=key, carry=carry)

    def idle(self, threshold: Threshold) -> Query:
        """The holders' utilization where it is below the threshold, held while the exporter is silent."""
        if self.utilization is None:
            raise DeclarationError("idle needs to know how busy each holder is. Give the inventory a utilization.")
        below = self.utilization.past("last", "3m") < threshold  # a ruler that writes remotely sees its own series late
        return held(f"{self.name}:idle", below, self.seen, "Pods that hold a device without using it.")
