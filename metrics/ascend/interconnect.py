"""Links inside a node: PCIe to the host, HCCS between chips, and SIO between the dies of a module."""

from dashgen.metrics.ascend.groups import HCCS, LINKS, found_on, later_of_chip, of_chip
from dashgen.units import COUNT, GIGABYTES_PER_SECOND, MILLISECONDS

# The exporter's MB/ms is GB/s. `pcie_bw_type` is minPcieBw, avgPcieBw or maxPcieBw: choose one.
_pcie = of_chip.but(labels=("pcie_bw_type",), hardware=found_on("910B"))
PCIE_WRITES_IN = _pcie.gauge("npu_chip_info_pcie_rx_p_bw", GIGABYTES_PER_SECOND, "Inbound PCIe writes.")
PCIE_REQUESTS_IN = _pcie.gauge("npu_chip_info_pcie_rx_np_bw", GIGABYTES_PER_SECOND, "Inbound PCIe read requests.")
PCIE_REPLIES_IN = _pcie.gauge("npu_chip_info_pcie_rx_cpl_bw", GIGABYTES_PER_SECOND, "Inbound PCIe read replies.")
PCIE_WRITES_OUT = _pcie.gauge("npu_chip_info_pcie_tx_p_bw", GIGABYTES_PER_SECOND, "Outbound PCIe writes.")
PCIE_REQUESTS_OUT = _pcie.gauge("npu_chip_info_pcie_tx_np_bw", GIGABYTES_PER_SECOND, "Outbound PCIe read requests.")
PCIE_REPLIES_OUT = _pcie.gauge("npu_chip_info_pcie_tx_cpl_bw", GIGABYTES_PER_SECOND, "Outbound PCIe read replies.")

_sio = of_chip.but(hardware=found_on("A3", "A5"))
SIO_ERRORS_IN = _sio.counter("npu_chip_info_sio_crc_rx_err_cnt", COUNT, "Die-to-die CRC errors on receiving.")
SIO_ERRORS_OUT = _sio.counter("npu_chip_info_sio_crc_tx_err_cnt", COUNT, "Die-to-die CRC errors on sending.")

# A failed read is -1. No documented system serves link 0.
_counts = of_chip.but(hardware=HCCS, family=LINKS, valid=">= 0")
FLITS_OUT = _counts.counter("npu_chip_info_hccs_statistic_info_tx_cnt_{}", COUNT, "Flits sent on an HCCS link.")
FLITS_IN = _counts.counter("npu_chip_info_hccs_statistic_info_rx_cnt_{}", COUNT, "Flits received on an HCCS link.")
HCCS_ERRORS = _counts.counter(
    "npu_chip_info_hccs_statistic_info_crc_err_cnt_{}", COUNT, "Flits with a CRC error on an HCCS link."
)

_rates = later_of_chip.but(hardware=HCCS, since="6.0.0", valid=">= 0")
HCCS_WINDOW = _rates.gauge(
    "npu_chip_info_hccs_bandwidth_info_profiling_time", MILLISECONDS, "How long the HCCS rates are sampled for."
)
HCCS_IN = _rates.gauge("npu_chip_info_hccs_bandwidth_info_total_rx", GIGABYTES_PER_SECOND, "HCCS receive rate in all.")
HCCS_OUT = _rates.gauge("npu_chip_info_hccs_bandwidth_info_total_tx", GIGABYTES_PER_SECOND, "HCCS send rate in all.")
HCCS_LINK_IN = _rates.gauge(
    "npu_chip_info_hccs_bandwidth_info_rx_{}", GIGABYTES_PER_SECOND, "An HCCS link's receive rate.", family=LINKS
)
HCCS_LINK_OUT = _rates.gauge(
    "npu_chip_info_hccs_bandwidth_info_tx_{}", GIGABYTES_PER_SECOND, "An HCCS link's send rate.", family=LINKS
)
