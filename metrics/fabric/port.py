"""The collector's metrics that dashboards and alerts read."""

from dashgen import Hardware, Metrics
from dashgen.metrics.fabric.exporter import EXPORTER
from dashgen.units import BYTES, BYTES_PER_SECOND, COUNT

ACTIVE = 4

_all = Metrics(EXPORTER, group="core", source="prometheus/node_exporter collector/infiniband_linux.go")
_port = _all.but(labels=("device", "port"))
counted = _port.but(hardware=Hardware("InfiniBand or RoCE, not EFA", "EFA"))
detail = counted.but(group="detail")
driver = _port.but(group="driver", since="1.11", absent_when="the driver is not mlx5")
_host = _all.but(group="support", source="prometheus/node_exporter collector/collector.go, uname.go")

ADAPTER = _all.info(
    "node_infiniband_info",
    "An adapter's board, firmware and PCI device id. EFA leaves them empty.",
    labels=("device", "board_id", "firmware_version", "hca_type"),
)
STATE = _port.enum(
    "node_infiniband_state_id",
    {1: "down", 2: "init", 3: "armed", ACTIVE: "active", 5: "deferring"},
    "The port's logical state. Init is a good cable that no subnet manager has set up.",
)
PHYSICAL_STATE = _port.enum(
    "node_infiniband_physical_state_id",
    {1: "sleep", 2: "polling", 3: "disabled", 4: "training", 5: "link up", 6: "recovering", 7: "test"},
    "The link's physical state.",
)
RATE = _port.gauge(
    "node_infiniband_rate_bytes_per_second",
    BYTES_PER_SECOND,
    "The link's present width times its speed. A port that is down shows a placeholder.",
)

RECEIVED = counted.counter("node_infiniband_port_data_received_bytes_total", BYTES, "Data received.")
SENT = counted.counter("node_infiniband_port_data_transmitted_bytes_total", BYTES, "Data sent.")
WAITS = counted.counter("node_infiniband_port_transmit_wait_total", COUNT, "Ticks with data to send but no credit.")

LINK_LOSSES = counted.counter("node_infiniband_link_downed_total", COUNT, "Link losses. It stops at 255.")
RECOVERIES = counted.counter(
    "node_infiniband_link_error_recovery_total", COUNT, "Retrainings that kept the link up. It stops at 255."
)
SYMBOL_ERRORS = counted.counter(
    "node_infiniband_symbol_error_total", COUNT, "Bit errors that correction left. It stops at 65,535.", since="1.1"
)
RECEIVE_ERRORS = counted.counter(
    "node_infiniband_port_errors_received_total", COUNT, "Damaged packets received. It stops at 65,535."
)
DISCARDS = counted.counter(
    "node_infiniband_port_discards_transmitted_total",
    COUNT,
    "Outgoing packets dropped while the port was down or blocked. It stops at 65,535.",
)
INTEGRITY_ERRORS = detail.counter(
    "node_infiniband_local_link_integrity_errors_total",
    COUNT,
    "Times that physical errors passed the port's own limit. It stops at 15.",
    since="1.2",
)
OVERRUNS = detail.counter(
    "node_infiniband_excessive_buffer_overrun_errors_total",
    COUNT,
    "Times that the receive buffer overran repeatedly. It stops at 15.",
    since="1.2",
)

ACK_TIMEOUTS = driver.counter(
    "node_infiniband_local_ack_timeout_errors_total", COUNT, "Acknowledgements that did not come in time."
)
SLOWED_BY_CONGESTION = driver.counter(
    "node_infiniband_rp_cnp_packets_handled_total", COUNT, "RoCE congestion notices that made this port slow down."
)

COLLECTOR_WORKS = _host.enum(
    "node_scrape_collector_success",
    {0: "failed", 1: "works"},
    "For the infiniband collector, 0 if a read failed, and also on a host without RDMA.",
    labels=("collector",),
)
HOST = _host.info(
    "node_uname_info",
    "The host's name, in nodename.",
    labels=("nodename", "domainname", "machine", "release", "sysname", "version"),
    absent_when="the uname collector is off",
)

# The largest value of each narrow counter, at which it stops.
FULL_AT = {
    WAITS: 2**32 - 1,
    **dict.fromkeys((SYMBOL_ERRORS, RECEIVE_ERRORS, DISCARDS), 2**16 - 1),
    **dict.fromkeys((LINK_LOSSES, RECOVERIES), 2**8 - 1),
    **dict.fromkeys((INTEGRITY_ERRORS, OVERRUNS), 2**4 - 1),
}
