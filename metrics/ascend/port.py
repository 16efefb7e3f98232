"""Each chip's RoCE port and its optical module. The counters are all declared as gauges."""

from dashgen.metrics.ascend.exporter import PORT_LABELS
from dashgen.metrics.ascend.groups import HBM, LANES, ROCE, of_chip
from dashgen.units import BYTES, CELSIUS, COUNT, MEGABITS_PER_SECOND, MEGABYTES_PER_SECOND, MILLIVOLTS, MILLIWATTS

_roce = of_chip.but(hardware=ROCE)
_any_port = of_chip.but(hardware=HBM, labels=PORT_LABELS)

PROBE = _roce.enum(
    "npu_chip_info_network_status",
    {-1: "unreadable", 0: "fails", 1: "passes"},
    "The result of the RoCE connectivity probe; 1 also while it starts.",
)
LINK = _any_port.enum("npu_chip_info_link_status", {-1: "unreadable", 0: "down", 1: "up"}, "The port's state.")
RECEIVED = _any_port.gauge("npu_chip_info_bandwidth_rx", MEGABYTES_PER_SECOND, "The port's receive rate.")
SENT = _any_port.gauge("npu_chip_info_bandwidth_tx", MEGABYTES_PER_SECOND, "The port's send rate.")
SPEED = _roce.gauge("npu_chip_link_speed", MEGABITS_PER_SECOND, "The port's line rate.")
LINK_UPS = _roce.counter("npu_chip_link_up_num", COUNT, "Times the port has come up.")

PAUSES_IN = _roce.counter("npu_chip_mac_rx_pause_num", COUNT, "Pause frames received.")
PAUSES_OUT = _roce.counter("npu_chip_mac_tx_pause_num", COUNT, "Pause frames sent.")
PFC_IN = _roce.counter("npu_chip_mac_rx_pfc_pkt_num", COUNT, "Priority flow control frames received.")
PFC_OUT = _roce.counter("npu_chip_mac_tx_pfc_pkt_num", COUNT, "Priority flow control frames sent.")
BAD_FRAMES_IN = _roce.counter("npu_chip_mac_rx_bad_pkt_num", COUNT, "Bad MAC packets received.")
BAD_FRAMES_OUT = _roce.counter("npu_chip_mac_tx_bad_pkt_num", COUNT, "Bad MAC packets sent.")
BAD_BYTES_IN = _roce.counter("npu_chip_mac_rx_bad_oct_num", BYTES, "Bytes in bad MAC packets received.")
BAD_BYTES_OUT = _roce.counter("npu_chip_mac_tx_bad_oct_num", BYTES, "Bytes in bad MAC packets sent.")
FCS_ERRORS = _roce.counter("npu_chip_info_rx_fcs_num", COUNT, "Frames received with a bad checksum.")
ECN_MARKS = _roce.counter("npu_chip_info_rx_ecn_num", COUNT, "Congestion marks received.")

PACKETS_IN = _roce.counter("npu_chip_roce_rx_all_pkt_num", COUNT, "RoCE packets received.")
PACKETS_OUT = _roce.counter("npu_chip_roce_tx_all_pkt_num", COUNT, "RoCE packets sent.")
BAD_PACKETS_IN = _roce.counter("npu_chip_roce_rx_err_pkt_num", COUNT, "Bad RoCE packets received.")
BAD_PACKETS_OUT = _roce.counter("npu_chip_roce_tx_err_pkt_num", COUNT, "Bad RoCE packets sent.")
CNP_IN = _roce.counter("npu_chip_roce_rx_cnp_pkt_num", COUNT, "Congestion notifications received.")
CNP_OUT = _roce.counter("npu_chip_roce_tx_cnp_pkt_num", COUNT, "Congestion notifications sent.")
RETRANSMITTED = _roce.counter("npu_chip_roce_new_pkt_rty_num", COUNT, "RoCE packets sent again.")
STRAY_ACKS = _roce.counter("npu_chip_roce_unexpected_ack_num", COUNT, "Unexpected ACKs, which are harmless.")
OUT_OF_ORDER = _roce.counter("npu_chip_roce_out_of_order_num", COUNT, "Packets out of sequence or repeated.")
FAILED_CHECKS = _roce.counter(
    "npu_chip_roce_verification_err_num", COUNT, "Packets that failed the ICRC, length or port check."
)
QUEUE_ERRORS = _roce.counter("npu_chip_roce_qp_status_err_num", COUNT, "Packets for a queue pair in a bad state.")

MODULE = _roce.enum("npu_chip_optical_state", {0: "absent", 1: "fitted"}, "Whether the port has an optical module.")
_optics = _roce.but(absent_when="no port has an optical module")
MODULE_TEMPERATURE = _optics.gauge("npu_chip_optical_temp", CELSIUS, "The module's temperature.")
MODULE_VOLTAGE = _optics.gauge("npu_chip_optical_vcc", MILLIVOLTS, "The module's supply, about 3250 mV.")
LIGHT_IN = _optics.gauge("npu_chip_optical_rx_power_{}", MILLIWATTS, "Light received on a lane.", family=LANES)
LIGHT_OUT = _optics.gauge("npu_chip_optical_tx_power_{}", MILLIWATTS, "Light sent on a lane.", family=LANES)
