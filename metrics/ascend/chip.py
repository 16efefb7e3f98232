"""The node's inventory, and each chip's health, load and power."""

from dashgen import Family
from dashgen.metrics.ascend.codes import CODES
from dashgen.metrics.ascend.exporter import HOLDER_LABELS
from dashgen.metrics.ascend.groups import UNRELEASED, found_on, later, later_of_chip, of_chip, recon73
from dashgen.units import CELSIUS, COUNT, MEGAHERTZ, PERCENT, VOLTS, WATTS

_CODES = {0: "none", **{code.value: code.text for code in CODES}}
_NO_FAULT = "no fault is active"

VERSION = recon73.info("npu_exporter_version_info", "The exporter's build.", labels=("exporterVersion",))
CHIP_COUNT = recon73.gauge("machine_npu_nums", COUNT, "Chips that the exporter sees; 6.0 counts vNPUs too.")
NAME = recon73.info(
    "npu_chip_info_name",
    "The chip's identity, with its model in `name`.",
    labels=("id", "name", "vdie_id", "pcie_bus_info", *HOLDER_LABELS),
)
HEALTH = of_chip.enum(
    "npu_chip_info_health_status",
    {-1: "unreadable", 0: "unhealthy", 1: "healthy"},
    "0 on a driver alarm of any level. A failed read is -1 from 26.1, and 0 before.",
)
FIRST_CODE = of_chip.enum(
    "npu_chip_info_error_code",
    _CODES,
    "The first active fault code. With none it is absent, or 0 up to 6.0.RC3.",
    absent_when=_NO_FAULT,
)
UTILIZATION = of_chip.gauge("npu_chip_info_utilization", PERCENT, "How busy the AI Cores are.")
VECTOR_UTILIZATION = of_chip.gauge(
    "npu_chip_info_vector_utilization",
    PERCENT,
    "How busy the vector units are.",
    hardware=found_on("310", "310P", "910B", "A3", "A5"),
)
CLOCK = of_chip.gauge("npu_chip_info_aicore_current_freq", MEGAHERTZ, "AI Core clock, which drops while idle.")
TEMPERATURE = of_chip.gauge("npu_chip_info_temperature", CELSIUS, "Chip temperature.")
POWER = of_chip.gauge("npu_chip_info_power", WATTS, "Chip power. On 310P each chip repeats its whole card's.")
VOLTAGE = of_chip.gauge("npu_chip_info_voltage", VOLTS, "Chip supply voltage.")

FURTHER_CODES = later_of_chip.enum(
    "npu_chip_info_error_code_{}",
    _CODES,
    "The second to tenth active fault code.",
    family=Family("slot", tuple("123456789")),
    since="6.0.0",
    absent_when="at most one fault is active",
)
_recent_chips = later_of_chip.but(hardware=found_on("910B", "A3", "A5"))
OVERALL_UTILIZATION = _recent_chips.gauge(
    "npu_chip_info_overall_utilization", PERCENT, "How busy the whole chip is.", since="6.0.0"
)
CUBE_UTILIZATION = _recent_chips.gauge(
    "npu_chip_info_cube_utilization", PERCENT, "How busy the matrix units are.", since="26.0"
)
SERIAL = later_of_chip.info(
    "npu_chip_info_serial_number", "The serial number, or NA.", labels=("serial_number",), since="7.3"
)
PRODUCT = later_of_chip.info(
    "npu_chip_info_product_type",
    "The card's product name.",
    labels=("product_type",),
    since="26.0",
    hardware=found_on("310P"),
)
CARD_COUNT = later.gauge(
    "machine_card_nums",
    COUNT,
    "Cards or modules, each with one or two chips.",
    since="26.1",
    hardware=found_on("310P", "910", "910B", "A3"),
)
DRIVER = later.info(
    "node_base_info",
    "The exporter's and the driver's version, sampled once a day.",
    labels=("exporterVersion", "driverVersion"),
    since="26.1",
    absent_when="its daily sample is over 5 minutes old",
)
HEALTHY_COUNT = later.gauge("machine_healthy_npu_nums", COUNT, "Healthy chips.", since=UNRELEASED)
UNHEALTHY_COUNT = later.gauge("machine_unhealthy_npu_nums", COUNT, "Unhealthy chips.", since=UNRELEASED)
UNKNOWN_COUNT = later.gauge("machine_unknown_npu_nums", COUNT, "Chips of unknown health.", since=UNRELEASED)
