"""HBM, DDR and ECC. What the exporter calls MB is MiB."""

from dashgen.metrics.ascend.groups import DDR, HBM, later_of_chip, of_chip
from dashgen.units import CELSIUS, COUNT, MEBIBYTES, PERCENT

_ddr = of_chip.but(hardware=DDR)
DDR_USED = _ddr.gauge("npu_chip_info_used_memory", MEBIBYTES, "DDR in use.")
DDR_SIZE = _ddr.gauge("npu_chip_info_total_memory", MEBIBYTES, "DDR size.", valid="> 0")

_hbm = of_chip.but(hardware=HBM)
HBM_USED = _hbm.gauge("npu_chip_info_hbm_used_memory", MEBIBYTES, "HBM in use; about 3400 MiB on an idle 910B.")
HBM_SIZE = _hbm.gauge("npu_chip_info_hbm_total_memory", MEBIBYTES, "HBM size.", valid="> 0")
ECC_ENABLED = _hbm.enum("npu_chip_info_hbm_ecc_enable_flag", {0: "off", 1: "on"}, "Whether HBM errors are checked.")
CORRECTED = _hbm.counter("npu_chip_info_hbm_ecc_single_bit_error_cnt", COUNT, "Corrected HBM errors since boot.")
CORRECTED_EVER = _hbm.counter(
    "npu_chip_info_hbm_ecc_total_single_bit_error_cnt", COUNT, "Corrected HBM errors over the chip's life."
)
RETIRED_CORRECTED = _hbm.gauge(
    "npu_chip_info_hbm_ecc_single_bit_isolated_pages_cnt",
    COUNT,
    "HBM pages retired after corrected errors; always 0 on A3.",
)
UNCORRECTED = _hbm.counter("npu_chip_info_hbm_ecc_double_bit_error_cnt", COUNT, "Uncorrected HBM errors since boot.")
UNCORRECTED_EVER = _hbm.counter(
    "npu_chip_info_hbm_ecc_total_double_bit_error_cnt", COUNT, "Uncorrected HBM errors over the chip's life."
)
RETIRED_UNCORRECTED = _hbm.gauge(
    "npu_chip_info_hbm_ecc_double_bit_isolated_pages_cnt", COUNT, "HBM pages retired after uncorrected errors."
)

_later = later_of_chip.but(hardware=HBM)
HBM_OCCUPANCY = _later.gauge("npu_chip_info_hbm_utilization", PERCENT, "How full the driver says HBM is.", since="7.0")
HBM_TEMPERATURE = _later.gauge("npu_chip_info_hbm_temperature", CELSIUS, "HBM temperature.", since="7.1")
HBM_BANDWIDTH = _later.gauge("npu_chip_info_hbm_bandwidth_utilization", PERCENT, "HBM bandwidth in use.", since="7.1")
