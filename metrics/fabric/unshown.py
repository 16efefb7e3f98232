"""The collector's other names. No panel reads them, but lint knows them and extensions can use them."""

from dashgen import Family, Metric, Metrics
from dashgen.metrics.fabric.port import detail, driver
from dashgen.units import BYTES, COUNT, SECONDS, Unit

_legacy = detail.but(group="legacy", absent_when="the kernel is 4.5 or later")
_WAYS = Family("way", ("received", "transmitted"))


def _both_ways(group: Metrics, name: str, help: str, unit: Unit = COUNT) -> Metric:
    return group.counter(f"node_infiniband_{name}_total", unit, help, family=_WAYS)


def _counter(group: Metrics, name: str, help: str) -> Metric:
    return group.counter(f"node_infiniband_{name}_total", COUNT, help)


METRICS = (
    _both_ways(detail, "port_packets_{}", "Packets, bad ones included."),
    _both_ways(detail, "unicast_packets_{}", "Unicast packets."),
    _both_ways(detail, "multicast_packets_{}", "Multicast packets."),
    _both_ways(detail, "port_constraint_errors_{}", "Packets that a partition or filter rule refused."),
    _counter(detail, "port_discards_received", "Incoming packets dropped. Few drivers have it."),
    _counter(detail, "port_receive_remote_physical_errors", "Packets that an earlier hop marked as bad."),
    _counter(detail, "port_receive_switch_relay_errors", "Packets that a switch could not forward."),
    _counter(detail, "vl15_dropped", "Subnet management packets dropped for want of buffers."),
    _counter(driver, "duplicate_requests_packets", "Requests that arrived again after being served."),
    _counter(driver, "implied_nak_seq_errors", "Replies which showed that an earlier one was lost."),
    _counter(driver, "np_cnp_packets_sent", "Congestion notices sent to peers."),
    _counter(driver, "np_ecn_marked_roce_packets_received", "Packets that a switch marked as congested."),
    _counter(driver, "out_of_buffer_drops", "Packets dropped because the application had posted no buffer."),
    _counter(driver, "out_of_sequence_packets_received", "Packets that arrived out of order."),
    _counter(driver, "packet_sequence_errors", "Peers' reports of a gap in what this port sent."),
    _counter(driver, "req_cqes_errors", "Own requests that ended in an error."),
    _counter(driver, "req_cqes_flush_errors", "Own requests discarded with their queue pair."),
    _counter(driver, "req_remote_access_errors", "Own requests that the peer refused access for."),
    _counter(driver, "req_remote_invalid_request_errors", "Own requests that the peer found invalid."),
    _counter(driver, "resp_cqes_errors", "Incoming requests that ended in an error."),
    _counter(driver, "resp_cqes_flush_errors", "Receive entries discarded with their queue pair."),
    _counter(driver, "resp_local_length_errors", "Incoming messages too long for their buffer."),
    _counter(driver, "resp_remote_access_errors", "Incoming requests refused for lack of access."),
    _counter(driver, "rnr_nak_retry_packets_received", "Peers' replies that they were not ready to receive."),
    _counter(driver, "roce_adp_retransmits", "Adaptive retransmissions on RoCE."),
    _counter(driver, "roce_adp_retransmits_timeout", "Adaptive retransmissions that timed out."),
    _counter(driver, "roce_slow_restart", "Changes into slow restart."),
    _counter(driver, "roce_slow_restart_cnps", "Congestion notices that slow restart caused."),
    _counter(driver, "roce_slow_restart_used", "Uses of slow restart."),
    _counter(driver, "rp_cnp_ignored_packets_received", "Congestion notices ignored."),
    _counter(driver, "rx_atomic_requests", "Atomic requests received."),
    _counter(driver, "rx_dct_connect_requests", "Dynamic connection requests received."),
    _counter(driver, "rx_icrc_encapsulated_errors", "RoCE packets with a bad end-to-end checksum."),
    _counter(driver, "rx_read_requests", "RDMA reads received."),
    _counter(driver, "rx_write_requests", "RDMA writes received."),
    driver.gauge("node_infiniband_lifespan_seconds", SECONDS, "How long counters are cached. The usual 10 ms reads 0."),
    _both_ways(_legacy, "legacy_data_{}_bytes", "Data, on kernels before 4.5.", BYTES),
    _both_ways(_legacy, "legacy_packets_{}", "Packets, on kernels before 4.5."),
    _both_ways(_legacy, "legacy_unicast_packets_{}", "Unicast packets, on kernels before 4.5."),
    _both_ways(_legacy, "legacy_multicast_packets_{}", "Multicast packets, on kernels before 4.5."),
)
