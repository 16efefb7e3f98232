"""Fields about what a GPU is. A label field makes no series: it adds a label to all the others."""

from dashgen import Hardware
from dashgen.metrics.dcgm.exporter import RENAME
from dashgen.metrics.dcgm.groups import default, extra, now, optional
from dashgen.units import COUNT

GPUS_ON_NODE = extra.gauge("DCGM_FI_DEV_COUNT", COUNT, "GPUs on the node, repeated on each one's series.")
MIG_MODE = extra.enum(
    "DCGM_FI_DEV_MIG_MODE", {0: "off", 1: "on"}, "MIG mode; 4.9 will not start with this field.", until=RENAME
)
VGPU_LICENSED = default.enum(
    "DCGM_FI_DEV_VGPU_LICENSE_STATUS",
    {0: "none", 1: "licensed"},
    "vGPU licence; bare metal has none.",
    hardware=Hardware("vGPU; bare metal reports 0"),
)
PCIE_GENERATION = extra.gauge("DCGM_FI_DEV_PCIE_LINK_GEN", COUNT, "Present PCIe generation.")
PCIE_WIDTH = extra.gauge("DCGM_FI_DEV_PCIE_LINK_WIDTH", COUNT, "Present PCIe lanes.")
PCIE_MAX_GENERATION = extra.gauge("DCGM_FI_DEV_PCIE_MAX_LINK_GEN", COUNT, "Highest PCIe generation.")
PCIE_MAX_WIDTH = extra.gauge("DCGM_FI_DEV_PCIE_MAX_LINK_WIDTH", COUNT, "Most PCIe lanes.")

DRIVER_VERSION = default.label("DCGM_FI_DRIVER_VERSION", "Driver version.", renamed=now("SYSTEM_DRIVER_VERSION"))
NVML_VERSION = optional.label("DCGM_FI_NVML_VERSION", "NVML version.", renamed=now("SYSTEM_NVML_VERSION"))
BRAND = optional.label("DCGM_FI_DEV_BRAND", "Product brand.", renamed=now("DEV_GPU_BRAND"))
SERIAL = optional.label("DCGM_FI_DEV_SERIAL", "Board serial number.", renamed=now("DEV_BOARD_SERIAL"))
OEM_INFOROM = optional.label(
    "DCGM_FI_DEV_OEM_INFOROM_VER", "InfoROM OEM object version.", renamed=now("DEV_INFOROM_OEM_VERSION")
)
ECC_INFOROM = optional.label(
    "DCGM_FI_DEV_ECC_INFOROM_VER", "InfoROM ECC object version.", renamed=now("DEV_INFOROM_ECC_VERSION")
)
POWER_INFOROM = optional.label(
    "DCGM_FI_DEV_POWER_INFOROM_VER", "InfoROM power object version.", renamed=now("DEV_INFOROM_POWER_VERSION")
)
INFOROM_IMAGE = optional.label(
    "DCGM_FI_DEV_INFOROM_IMAGE_VER", "InfoROM image version.", renamed=now("DEV_INFOROM_IMAGE_VERSION")
)
VBIOS_VERSION = optional.label("DCGM_FI_DEV_VBIOS_VERSION", "VBIOS version.")
