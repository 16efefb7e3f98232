"""node_exporter's infiniband collector."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dashgen.demo.sim.faults import Fault, FaultKind
from dashgen.demo.sim.fleet import NodeTarget, Readings, SeriesBlock, Values
from dashgen.demo.sim.machine import Machine, Stint

_STATE_FAULTS = (
    FaultKind("port-down", "a network port loses its link", backdated_by=1200),
    FaultKind("port-slow", "a network port retrains at half its rate", backdated_by=900),
    FaultKind("lost-adapter", "a network adapter vanishes", backdated_by=1200),
    FaultKind("collector-failure", "node_exporter answers, but lists no port", whole_node=True, backdated_by=1500),
)
_COUNTED_FAULTS = (
    FaultKind("port-flapping", "a network port loses its link every two minutes", backdated_by=900),
    FaultKind("symbol-errors", "a network port has 3,000 bit errors a minute", backdated_by=900),
    FaultKind("integrity-errors", "a network port passes its own error limit every five minutes", backdated_by=900),
)
DOWN, ACTIVE = 1, 4  # state_id
POLLING, LINK_UP = 2, 5  # physical_state_id
BYTES_IN_A_GIGABIT = 1.25e8
PLACEHOLDER_GIGABITS = 10  # what a port shows while it is down


@dataclass(frozen=True)
class Adapter:
    """It has one port."""

    gigabits: int
    hca_type: str = ""
    board: str = ""
    firmware: str = ""
    cabled: bool = True
    roce: bool = False


INFINIBAND = Adapter(400, "MT4129", "MT_0000000838", "28.41.1000")
ROCE = Adapter(100, "MT4125", "MT_0000000359", "22.41.1000", roce=True)
UNCABLED = Adapter(400, "MT4129", "MT_0000000838", "28.41.1000", cabled=False)
VIRTUAL_FUNCTION = Adapter(400, "MT4126", "MT_0000000838", "28.41.1000")
EFA = Adapter(100)


@dataclass(frozen=True)
class NodeExporter(NodeTarget):
    exporter: ClassVar[str] = "fabric"
    own_faults: ClassVar[tuple[FaultKind, ...]] = (*_STATE_FAULTS, *_COUNTED_FAULTS)
    adapters: tuple[Adapter, ...] = (INFINIBAND, INFINIBAND, ROCE)  # those in use come first
    others: tuple[Adapter, ...] = ()  # no fault is put on these

    def device_count(self, machine: Machine) -> int:
        return len(self.adapters)

    def shows(self, kind: str) -> bool:
        return EFA not in self.adapters or kind in ("lost-adapter", "collector-failure")

    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        for stint in self.machine.stints(times, faults):
            works = not stint.fault(0, "collector-failure")
            yield SeriesBlock({"nodename": self.node, "sysname": "Linux"}, stint.times, {"node_uname_info": 1})
            yield SeriesBlock({"collector": "infiniband"}, stint.times, {"node_scrape_collector_success": works})
            for index, adapter in enumerate((*self.adapters, *self.others)):
                if works and not stint.fault(index, "lost-adapter"):
                    device = {"device": f"rdmap{16 * (index + 1)}s27" if adapter is EFA else f"mlx5_{index}"}
                    kind = {
                        "hca_type": adapter.hca_type,
                        "board_id": adapter.board,
                        "firmware_version": adapter.firmware,
                    }
                    yield SeriesBlock(device | kind, stint.times, {"node_infiniband_info": 1})
                    port = {
                        f"node_infiniband_{name}": values for name, values in self._port(stint, index, adapter).items()
                    }
                    yield SeriesBlock(device | {"port": "1"}, stint.times, port)

    def _port(self, stint: Stint, index: int, adapter: Adapter) -> Readings:
        linked = adapter.cabled and not stint.fault(index, "port-down")
        gigabits = adapter.gigabits / (2 if stint.fault(index, "port-slow") else 1) if linked else PLACEHOLDER_GIGABITS
        link: Readings = {
            "state_id": ACTIVE if linked else DOWN,
            "physical_state_id": LINK_UP if linked else POLLING,
            "rate_bytes_per_second": gigabits * BYTES_IN_A_GIGABIT,
        }
        if adapter is EFA:
            return link

        def counted(per_busy_second: float) -> Values:
            return [seconds * per_busy_second // 1 for seconds in busy]

        def errors(kind: str, every: float, bits: int, size: float = 1, more: int = 0) -> Values:
            events = stint.events(index, kind, every, size)
            counts = events if isinstance(events, list) else [events] * len(stint.times)
            return [min(count + more, 2**bits - 1) for count in counts]

        busy = self._busy_seconds(stint, index)
        traffic = counted(0.4 * adapter.gigabits * BYTES_IN_A_GIGABIT)
        return link | {
            "port_data_transmitted_bytes_total": traffic,
            "port_data_received_bytes_total": traffic,
            "port_transmit_wait_total": counted(0 if adapter.roce else 200),
            "rp_cnp_packets_handled_total": counted(40 if adapter.roce else 0),
            "link_downed_total": errors("port-flapping", 120, 8, more=len(stint.begun(index, "port-down"))),
            "port_discards_transmitted_total": errors("port-flapping", 120, 16, 40),
            "local_ack_timeout_errors_total": errors("port-flapping", 120, 32, 8),
            "symbol_error_total": errors("symbol-errors", 1, 16, 50),
            "port_errors_received_total": errors("symbol-errors", 1, 16),
            "link_error_recovery_total": errors("integrity-errors", 300, 8),
            "local_link_integrity_errors_total": errors("integrity-errors", 300, 4),
            "excessive_buffer_overrun_errors_total": 0,
        }

    def _busy_seconds(self, stint: Stint, index: int) -> list[float]:
        """The work of the port's accelerator, less what was done while the port was down."""
        if index >= len(self.adapters):
            return [0.0] * len(stint.times)
        device = index % self.machine.devices
        outages = stint.begun(index, "port-down")
        if not outages:
            return stint.use(device).work
        over = [fault for fault in outages if not fault.active(stint.times[0])]
        missed = sum(stint.work_at(device, fault.end) - stint.work_at(device, fault.start) for fault in over)
        stopped = [fault.start for fault in outages if fault not in over]
        return [stint.work_at(device, min([time, *stopped])) - missed for time in stint.times]
