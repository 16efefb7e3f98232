"""What DCGM reads from one NVIDIA GPU, in the names and units before 4.9."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from dashgen.demo.sim.dcgm_names import since
from dashgen.demo.sim.fleet import Readings, Values, add
from dashgen.demo.sim.machine import DeviceUsage, Machine, Stint

CLOCK_EVENT_BITS = {"gpu_idle": 1, "hw_slowdown": 8, "sw_thermal": 32, "hw_thermal": 64}
NANOSECONDS = 1e9
RESET_GPU, REBOOT_NODE = 1, 2
FABRIC_MANAGER_READY, FABRIC_MANAGER_FAILED = 3, 4
FABRIC_HEALTHY, FABRIC_UNHEALTHY = 1, 2


class Generation(IntEnum):
    TURING = 1
    AMPERE = 2
    ADA = 3
    HOPPER = 4
    BLACKWELL = 5


@dataclass(frozen=True)
class GpuModel:
    name: str
    generation: Generation
    memory: int  # MiB
    idle_watts: int
    watts: int
    clock: int  # MHz
    memory_clock: int
    slowdown: int = 89  # Celsius
    nvlinks: int = 0  # boards with NVLink also have HBM, and so a memory temperature
    pcie_generation: int = 4
    fan: bool = False
    guest: bool = False  # a vGPU: no sensors
    mig_profile: str = ""  # the profile of each instance, when the GPU is cut in three


T4 = GpuModel("Tesla T4", Generation.TURING, 15360, 12, 70, 1590, 5000, slowdown=93, pcie_generation=3)
A100 = GpuModel(
    "NVIDIA A100-SXM4-80GB", Generation.AMPERE, 81920, 62, 400, 1410, 1593, nvlinks=12, mig_profile="2g.20gb"
)
L40S = GpuModel("NVIDIA L40S", Generation.ADA, 46068, 35, 350, 2520, 9001, slowdown=90)
RTX6000 = GpuModel("NVIDIA RTX 6000 Ada Generation", Generation.ADA, 49140, 22, 300, 2505, 10001, slowdown=90, fan=True)
H100 = GpuModel("NVIDIA H100 80GB HBM3", Generation.HOPPER, 81559, 72, 700, 1980, 2619, nvlinks=18, pcie_generation=5)
B200 = GpuModel("NVIDIA B200", Generation.BLACKWELL, 183359, 140, 1000, 1965, 3996, nvlinks=18, pcie_generation=5)
VGPU = GpuModel("GRID A100D-10C", Generation.AMPERE, 10240, 0, 0, 1410, 1215, guest=True)


def gpu_uuid(machine: Machine, *part: int) -> str:
    digits = machine.digest("gpu", *part)
    return f"GPU-{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:32]}"


@dataclass(frozen=True)
class Gpu:
    model: GpuModel
    stint: Stint
    index: int
    version: str = "4.5"
    everything: bool = False  # optional fields too

    @cached_property
    def use(self) -> DeviceUsage:
        return self.stint.use(self.index)

    def has(self, *kinds: str) -> bool:
        return self.stint.fault(self.index, *kinds) is not None

    @property
    def clock_events(self) -> list[str]:
        if self.has("thermal-throttling"):
            return ["hw_slowdown", "sw_thermal", "hw_thermal"]
        return [] if self.use.jobs else ["gpu_idle"]

    @cached_property
    def temperature(self) -> list[float]:
        if self.has("overheating"):
            return self.use.scaled(self.model.slowdown + 1, self.model.slowdown + 3)
        if self.has("thermal-throttling"):
            return self.use.scaled(self.model.slowdown, self.model.slowdown + 1)
        airflow = (self.stint.machine.number * 5 + self.index * 3) % 9
        return self.use.scaled(29 + airflow, 68 + airflow)

    @property
    def power(self) -> list[float]:
        return self.use.scaled(self.model.idle_watts, self.model.watts * 0.94, 3)

    def board(self) -> Readings:
        """Readings of the whole GPU, which MIG repeats for each instance."""
        model, use = self.model, self.use
        clock = model.clock // 2 if self.has("thermal-throttling") else model.clock if use.jobs else 210
        hotter = 8 if self.has("overheating") else 4
        readings: Readings = {
            "DEV_SM_CLOCK": clock,
            "DEV_MEM_CLOCK": model.memory_clock,
            "DEV_MEMORY_TEMP": [value + hotter for value in self.temperature] if model.nvlinks else 0,
            "DEV_VGPU_LICENSE_STATUS": model.guest,
        }
        if model.guest:
            return readings
        boot, idle, extra = self.stint.machine.boot, model.idle_watts, model.watts * 0.94 - model.idle_watts
        joules = (idle * (time - boot) + extra * work for time, work in zip(self.stint.times, use.work, strict=True))
        readings["DEV_GPU_TEMP"] = self.temperature
        readings["DEV_POWER_USAGE"] = self.power
        readings["DEV_TOTAL_ENERGY_CONSUMPTION"] = [value * 1000 // 1 for value in joules]
        readings["DEV_PCIE_REPLAY_COUNTER"] = 0
        if model.nvlinks or not since(self.version, "4.5"):
            readings["DEV_NVLINK_BANDWIDTH_TOTAL"] = use.scaled(0, 9000 * model.nvlinks)
        if self.everything:
            readings |= self._limits() | self._throttling() | self._memory_errors() | self._nvlink()
        return readings

    def undivided(self) -> Readings:
        """Readings that MIG takes away."""
        use, video = self.use, not self.model.nvlinks
        readings: Readings = {
            "DEV_GPU_UTIL": use.scaled(0, 100),
            "DEV_MEM_COPY_UTIL": use.scaled(0, 55),
            "DEV_ENC_UTIL": use.scaled(0, 12) if video else 0,
            "DEV_DEC_UTIL": use.scaled(0, 30) if video else 0,
        }
        if self.model.guest:
            return readings
        readings["PROF_PCIE_TX_BYTES"] = use.scaled(8e4, 6e8)
        readings["PROF_PCIE_RX_BYTES"] = use.scaled(2e5, 2.4e9)
        if self.model.generation >= Generation.AMPERE:
            remaps = self.stint.begun(self.index, "row-remap-pending", "row-remap-failure")
            readings["DEV_UNCORRECTABLE_REMAPPED_ROWS"] = len(remaps)
            readings["DEV_CORRECTABLE_REMAPPED_ROWS"] = 0
            readings["DEV_ROW_REMAP_FAILURE"] = self.has("row-remap-failure")
            if self.everything:
                readings["DEV_ROW_REMAP_PENDING"] = self.has("row-remap-pending")
        return readings

    def part(self, use: DeviceUsage, memory: int) -> Readings:
        """Readings of one MIG instance, or of a whole GPU."""
        reserved = memory // 128
        used = round((memory - reserved) * use.memory)
        readings: Readings = {"DEV_FB_USED": used, "DEV_FB_FREE": memory - reserved - used}
        if self.everything or since(self.version, "4.5"):
            readings["DEV_FB_RESERVED"] = reserved
        if self.everything or self.version == "4.9":
            readings["DEV_FB_TOTAL"] = memory
        if self.everything:
            readings["DEV_FB_USED_PERCENT"] = used / (memory - reserved)
        if self.model.guest:
            return readings
        peaks = {"GR_ENGINE_ACTIVE": 0.99, "PIPE_TENSOR_ACTIVE": 0.58, "DRAM_ACTIVE": 0.46}
        if self.everything:
            peaks |= {"SM_ACTIVE": 0.86, "SM_OCCUPANCY": 0.38}
            peaks |= {"PIPE_FP64_ACTIVE": 0.01, "PIPE_FP32_ACTIVE": 0.14, "PIPE_FP16_ACTIVE": 0.07}
        return readings | {f"PROF_{name}": use.scaled(0, peak, 4) for name, peak in peaks.items()}

    def _limits(self) -> Readings:
        model = self.model
        readings: Readings = {
            "DEV_POWER_MGMT_LIMIT": model.watts,
            "DEV_ENFORCED_POWER_LIMIT": model.watts,
            "DEV_SLOWDOWN_TEMP": model.slowdown,
            "DEV_SHUTDOWN_TEMP": model.slowdown + 5,
            "DEV_GPU_MAX_OP_TEMP": model.slowdown - 2,
            "DEV_MAX_SM_CLOCK": model.clock,
            "DEV_PSTATE": 0 if self.use.jobs or model.nvlinks else 8,
            "DEV_PCIE_LINK_GEN": model.pcie_generation,
            "DEV_PCIE_MAX_LINK_GEN": model.pcie_generation,
            "DEV_PCIE_LINK_WIDTH": 16,
            "DEV_PCIE_MAX_LINK_WIDTH": 16,
            "DEV_COUNT": sum(not self.stint.fault(each, "lost-device") for each in range(self.stint.machine.devices)),
        }
        if model.nvlinks:
            readings["DEV_MEM_MAX_OP_TEMP"] = 95
        if model.fan:
            readings["DEV_FAN_SPEED"] = self.use.scaled(30, 75)
        if since(self.version, "4.5"):
            readings["DEV_GET_GPU_RECOVERY_ACTION"] = self._recovery_action()
            if model.generation >= Generation.ADA:
                readings["DEV_GPU_TEMP_LIMIT"] = [model.slowdown - value for value in self.temperature]
        return readings

    def _recovery_action(self) -> int:
        if self.has("xid-79"):
            return REBOOT_NODE
        return RESET_GPU if self.has("row-remap-pending", "reset-required") else 0

    def _throttling(self) -> Readings:
        times, boot = self.stint.times, self.stint.machine.boot
        hot = self.stint.events(self.index, "thermal-throttling", 1, 0.9 * NANOSECONDS)
        capped = self.use.counted(0.02 * NANOSECONDS)
        unused = [(time - boot - work) * NANOSECONDS // 1 for time, work in zip(times, self.use.work, strict=True)]
        readings: Readings = {
            "DEV_POWER_VIOLATION": capped,
            "DEV_THERMAL_VIOLATION": hot,
            "DEV_LOW_UTIL_VIOLATION": unused,
            "DEV_SYNC_BOOST_VIOLATION": 0,
            "DEV_BOARD_LIMIT_VIOLATION": 0,
            "DEV_RELIABILITY_VIOLATION": 0,
        }
        if self.version != "4.9":
            name = "DEV_CLOCKS_EVENT_REASONS" if since(self.version, "4.5") else "DEV_CLOCK_THROTTLE_REASONS"
            readings[name] = sum(CLOCK_EVENT_BITS[event] for event in self.clock_events)
        if since(self.version, "4.5"):
            readings["DEV_CLOCKS_EVENT_REASON_SW_POWER_CAP_NS"] = capped
            readings["DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN_NS"] = hot
            readings["DEV_CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN_NS"] = hot
            readings["DEV_CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN_NS"] = 0
        return readings

    def _memory_errors(self) -> Readings:
        uncorrected = self.stint.events(self.index, "uncorrected-ecc", 120)
        readings: Readings = {
            "DEV_ECC_SBE_VOL_TOTAL": 0,
            "DEV_ECC_SBE_AGG_TOTAL": self.index % 3,
            "DEV_ECC_DBE_VOL_TOTAL": uncorrected if self.has("uncorrected-ecc") else 0,  # the repair is a reset
            "DEV_ECC_DBE_AGG_TOTAL": uncorrected,
        }
        if self.model.generation < Generation.AMPERE:
            readings |= {"DEV_RETIRED_SBE": self.index % 2, "DEV_RETIRED_DBE": 0, "DEV_RETIRED_PENDING": 0}
        if since(self.version, "4.5"):
            readings["DEV_THRESHOLD_SRM"] = 0
        return readings

    def _nvlink(self) -> Readings:
        links, generation = self.model.nvlinks, self.model.generation
        if not links:
            return {}
        retrained = self.stint.events(self.index, "flapping-link", 20)
        corrupt = self.stint.events(self.index, "flapping-link", 1, 150)
        errors: dict[str, Values] = {}
        if generation < Generation.HOPPER:
            errors = {"CRC_FLIT_ERROR_COUNT_TOTAL": corrupt, "CRC_DATA_ERROR_COUNT_TOTAL": corrupt}
            errors |= {"REPLAY_ERROR_COUNT_TOTAL": retrained, "RECOVERY_ERROR_COUNT_TOTAL": retrained}
        elif since(self.version, "4.5") and generation == Generation.HOPPER:
            errors = {"ERROR_DL_CRC": corrupt, "ERROR_DL_REPLAY": retrained, "ERROR_DL_RECOVERY": retrained}
        elif since(self.version, "4.5"):
            failed = self.stint.events(self.index, "nvlink-recovery-failure", 60)
            errors = {"COUNT_LINK_RECOVERY_SUCCESSFUL_EVENTS": retrained, "COUNT_LINK_RECOVERY_FAILED_EVENTS": failed}
            errors["COUNT_LINK_RECOVERY_EVENTS"] = add(retrained, failed)
        readings: Readings = {f"DEV_NVLINK_{name}": values for name, values in errors.items()}
        readings |= dict.fromkeys((f"DEV_NVLINK_BANDWIDTH_L{link}" for link in range(links)), self.use.scaled(0, 9000))
        one_way = self.use.scaled(0, 4500 * links * 1_024_000)
        readings |= {"PROF_NVLINK_TX_BYTES": one_way, "PROF_NVLINK_RX_BYTES": one_way}
        if since(self.version, "4.5"):
            stopped = self.has("fabric-manager-failure")
            readings["DEV_FABRIC_MANAGER_STATUS"] = FABRIC_MANAGER_FAILED if stopped else FABRIC_MANAGER_READY
        if self.version == "4.9":
            readings["DEV_FABRIC_HEALTH_SUMMARY"] = FABRIC_UNHEALTHY if self.has("fabric-unhealthy") else FABRIC_HEALTHY
        return readings
