"""The UB ports of A5 chips, as named from 26.1. No dashboard or alert reads these."""

from dashgen.metrics.ascend.exporter import PORT_LABELS
from dashgen.metrics.ascend.groups import LANES, found_on, later_of_chip
from dashgen.units import BYTES, COUNT, GIGABITS_PER_SECOND, MILLIWATTS, NONE

_port = later_of_chip.but(group="a5-only", labels=PORT_LABELS, since="26.1", hardware=found_on("A5"))
_ethernet = _port.but(absent_when="no port runs UB over Ethernet")

SPEED = _port.gauge("npu_chip_info_link_speed", GIGABITS_PER_SECOND, "The port's line rate, presumably in Gbit/s.")
LANE_COUNT = _port.gauge("npu_chip_info_optical_index_num", COUNT, "The port's optical lanes.")
LIGHT_IN = _port.gauge("npu_chip_info_optical_rx_power_{}", MILLIWATTS, "Light received on a lane.", family=LANES)
LIGHT_OUT = _port.gauge("npu_chip_info_optical_tx_power_{}", MILLIWATTS, "Light sent on a lane.", family=LANES)

_WAYS = {"rx": "received", "tx": "sent"}
_BOTH_WAYS = {
    "ub_ipv4_pkt_cnt": "UB IPv4 packets",
    "ub_ipv6_pkt_cnt": "UB IPv6 packets",
    "unic_ipv4_pkt_cnt": "UNIC IPv4 packets",
    "unic_ipv6_pkt_cnt": "UNIC IPv6 packets",
    "ub_compact_pkt_cnt": "Compact (CFG6) packets",
    "ub_umoc_ctph_cnt": "CFG7 CLAN packets",
    "ub_umoc_ntph_cnt": "Other CFG7 packets",
    "ub_mem_pkt_cnt": "UB memory packets",
    "unknown_pkt_cnt": "Packets of no known kind",
    "drop_ind_cnt": "Packets marked for dropping",
    "err_ind_cnt": "Packets marked as errors",
    "out_err_cnt": "Packets that failed a check",
    "length_err_cnt": "Packets of the wrong length",
}
_ONE_WAY = {
    "to_host_pkt_cnt_rx": "Packets routed to the host.",
    "to_imp_pkt_cnt_rx": "Management packets delivered.",
    "to_mar_pkt_cnt_rx": "Memory packets delivered.",
    "to_link_pkt_cnt_rx": "Packets sent back out of the port they came in by.",
    "to_noc_pkt_cnt_rx": "Peer-to-peer packets received.",
    "route_err_cnt_rx": "Packets for which no route was found.",
    "lpbk_ind_cnt_tx": "Packets looped back.",
    "retry_req_sum": "Retries asked for.",
    "retry_ack_sum": "Retries answered.",
    "crc_error_sum": "CRC errors.",
}
_VOLUMES = {
    "rx_busi_flit_num": "Payload received",
    "tx_busi_flit_num": "Payload sent",
    "rx_send_ack_flit": "Acknowledgements sent",
    "tx_recv_ack_flit": "Acknowledgements received",
}
_ETHERNET = {"pausepkts": "Pause frames", "pfcpkts": "Priority flow control frames", "badpkts": "Bad packets"}

COUNTERS = (
    *(
        _port.counter(f"npu_chip_info_{name}_{way}", COUNT, f"{what}, {done}.")
        for name, what in _BOTH_WAYS.items()
        for way, done in _WAYS.items()
    ),
    *(_port.counter(f"npu_chip_info_{name}", COUNT, what) for name, what in _ONE_WAY.items()),
    *(_port.counter(f"npu_chip_info_{name}", NONE, f"{what}, in flits or bytes.") for name, what in _VOLUMES.items()),
    *(
        _ethernet.counter(f"npu_chip_info_core_mib_{way}{name}", COUNT, f"{what} {done}.")
        for name, what in _ETHERNET.items()
        for way, done in _WAYS.items()
    ),
    *(
        _ethernet.counter(f"npu_chip_info_core_mib_{way}badoctets", BYTES, f"Bytes in bad packets {done}.")
        for way, done in _WAYS.items()
    ),
)
