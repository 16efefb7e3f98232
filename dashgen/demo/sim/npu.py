"""What NPU-Exporter reads from one Ascend chip."""

from dataclasses import dataclass
from functools import cached_property

from dashgen.demo.sim.fleet import Readings
from dashgen.demo.sim.machine import DeviceUsage, Stint

VERSIONS = ("6.0.RC3", "6.0.0", "7.0", "7.1", "7.3", "26.0", "26.1", "master")
ECC_IN_USER_MEMORY, ROWS_RETIRED_16, ROWS_RETIRED_64 = 0x80E01801, 0x80E18401, 0x80E18402
FAULT_CODES = {
    "failing-hbm": (ROWS_RETIRED_64, ROWS_RETIRED_16, *[ECC_IN_USER_MEMORY] * 8),
    "unhealthy-chip": (0x40F84E00,),
    "uncorrected-ecc": (ECC_IN_USER_MEMORY,),
    "overheating": (0x80E00209,),
    "link-down": (0x81078603,),
    "fault-code": (ROWS_RETIRED_16,),
}
PACKET_BYTES = 4096
PORT_MEGABYTES = 9000  # per second, at full load
LINK_GIGABYTES = 11.0
FLITS = 1500  # per busy second: too few to wrap a 32-bit counter in a month


def since(version: str, first: str) -> bool:
    return VERSIONS.index(version) >= VERSIONS.index(first)


@dataclass(frozen=True)
class NpuModel:
    family: str
    name: str
    idle_watts: int
    watts: int
    clock: int
    hbm: int = 0  # MiB; chips with HBM also have a RoCE port
    ddr: int = 0
    hccs_links: range = range(0)
    chips_per_card: int = 1


A910 = NpuModel("910", "910A-Ascend-V1", 68, 300, 1000, hbm=32768, ddr=15079)
A910B = NpuModel("910B", "910B3-Ascend-V1", 92, 390, 1800, hbm=65536, hccs_links=range(1, 8))
A3 = NpuModel("A3", "Ascend910-Ascend-V1", 160, 480, 1850, hbm=65536, hccs_links=range(1, 8), chips_per_card=2)
A310P = NpuModel("310P", "310P3-Ascend-V1", 42, 140, 1080, ddr=44280, chips_per_card=2)


@dataclass(frozen=True)
class AscendChip:
    model: NpuModel
    stint: Stint
    index: int
    version: str

    @cached_property
    def use(self) -> DeviceUsage:
        return self.stint.use(self.index)

    def has(self, *kinds: str) -> bool:
        return self.stint.fault(self.index, *kinds) is not None

    @property
    def healthy(self) -> bool:
        return not self.has("unhealthy-chip", "failing-hbm")

    @property
    def memory(self) -> int:
        return self.model.hbm or self.model.ddr

    @property
    def memory_used(self) -> int:
        idle = self.memory // 19
        return idle + round((self.memory - idle) * self.use.memory)

    def _temperature(self, above: int = 0) -> list[float]:
        if self.has("overheating"):
            return self.use.scaled(97 + above, 100 + above)
        airflow = above + (self.stint.machine.number + self.index * 3) % 7
        return self.use.scaled(36 + airflow, 68 + airflow)

    def _power(self) -> list[float]:
        model = self.model
        if model.family != "310P":
            return self.use.scaled(model.idle_watts, model.watts, 1)
        first = self.index - self.index % 2
        card = [self.stint.use(chip) for chip in range(first, min(first + 2, self.stint.machine.devices))]
        chips = [use.scaled(model.idle_watts / 2, model.watts / 2) for use in card]
        return [sum(each) for each in zip(*chips, strict=True)]

    def base(self) -> Readings:
        """The groups that every version refreshes within seconds."""
        model, use = self.model, self.use
        info: Readings = {
            "health_status": self.healthy,
            "utilization": use.scaled(0, 100),
            "aicore_current_freq": model.clock if use.jobs or model.family != "910B" else 800,
            "temperature": self._temperature(),
            "power": self._power(),
            "voltage": use.scaled(0.78, 0.88, 2),
        }
        if model.family != "910":
            info["vector_utilization"] = use.scaled(0, 35)
        if model.ddr:
            info["total_memory"] = model.ddr
            info["used_memory"] = 2300 if model.hbm else self.memory_used
        if model.hccs_links and since(self.version, "6.0.0"):
            info["overall_utilization"] = use.scaled(0, 100)
        if model.hccs_links and since(self.version, "26.0"):
            info["cube_utilization"] = use.scaled(0, 72)
        if since(self.version, "7.0"):
            info["process_info_num"] = len(use.jobs)
        codes = [code for kind, raised in FAULT_CODES.items() if model.hbm and self.has(kind) for code in raised]
        shown = codes[:10] if since(self.version, "6.0.0") else (codes or [0])[:1]
        info |= {f"error_code_{slot}" if slot else "error_code": code for slot, code in enumerate(shown)}
        return _prefixed("npu_chip_info_", info)

    def slow(self) -> Readings:
        """The groups that are refreshed once a minute from 26.1."""
        if not self.model.hbm:
            return {}
        readings = _prefixed("npu_chip_info_hbm_", self._hbm()) | _prefixed("npu_chip_", self._network())
        readings |= _prefixed("npu_chip_optical_", self._optics()) | _prefixed("npu_chip_info_hccs_", self._hccs())
        if self.model.family == "A3":
            readings |= {"npu_chip_info_sio_crc_rx_err_cnt": 0, "npu_chip_info_sio_crc_tx_err_cnt": 0}
        return readings

    def pcie(self, factor: float) -> Readings:
        peaks = {"rx_p": 1.9, "rx_np": 0.1, "rx_cpl": 0.8, "tx_p": 0.6, "tx_np": 0.1, "tx_cpl": 0.3}
        return {f"npu_chip_info_pcie_{name}_bw": self.use.scaled(0, peak * factor, 3) for name, peak in peaks.items()}

    def _hbm(self) -> Readings:
        uncorrected = self.stint.events(self.index, "uncorrected-ecc", 120)
        readings: Readings = {
            "total_memory": self.memory,
            "used_memory": self.memory_used,
            "ecc_enable_flag": 1,
            "ecc_single_bit_error_cnt": 0,
            "ecc_total_single_bit_error_cnt": self.index % 3,
            "ecc_single_bit_isolated_pages_cnt": 0,
            "ecc_double_bit_error_cnt": uncorrected if self.has("uncorrected-ecc") else 0,  # the repair is a reboot
            "ecc_total_double_bit_error_cnt": uncorrected,
            "ecc_double_bit_isolated_pages_cnt": 64 if self.has("failing-hbm") else 16 * self.has("fault-code"),
        }
        if since(self.version, "7.0"):
            readings["utilization"] = round(100 * self.memory_used / self.memory)
        if since(self.version, "7.1"):
            readings |= {"temperature": self._temperature(3), "bandwidth_utilization": self.use.scaled(0, 48)}
        return readings

    def _network(self) -> Readings:
        use, up = self.use, not self.has("link-down")
        flaps = self.stint.events(self.index, "flapping-link", 10)
        corrupt = self.stint.events(self.index, "flapping-link", 1, 4)
        readings: Readings = {
            "info_network_status": up,
            "info_link_status": up,
            "link_speed": 100_000 if self.model.family == "910" else 200_000,
            "link_up_num": [1 + count for count in flaps] if isinstance(flaps, list) else 1,
            "info_rx_ecn_num": use.counted(3),
            "info_rx_fcs_num": corrupt,
            "roce_new_pkt_rty_num": corrupt,
            "roce_out_of_order_num": corrupt,
            "roce_unexpected_ack_num": 0,
            "roce_verification_err_num": 0,
            "roce_qp_status_err_num": 0,
        }
        for way in ("rx", "tx"):
            bad = corrupt if way == "rx" else 0
            readings |= {
                f"info_bandwidth_{way}": use.scaled(0, PORT_MEGABYTES * up, 1),
                f"roce_{way}_all_pkt_num": self._packets(),
                f"roce_{way}_err_pkt_num": bad,
                f"roce_{way}_cnp_pkt_num": use.counted(2),
                f"mac_{way}_pause_num": use.counted(0.5),
                f"mac_{way}_pfc_pkt_num": use.counted(0.5),
                f"mac_{way}_bad_pkt_num": bad,
                f"mac_{way}_bad_oct_num": [count * PACKET_BYTES for count in bad] if isinstance(bad, list) else 0,
            }
        return readings

    def _packets(self) -> list[float]:
        """Packets follow the chip's work, except for the work done while its port was down."""
        work = self.use.work
        for outage in self.stint.begun(self.index, "link-down"):
            before = self.stint.work_at(self.index, outage.start)
            if outage.active(self.stint.times[0]):
                work = [value - (total - before) for value, total in zip(work, self.use.work, strict=True)]
            else:
                missed = self.stint.work_at(self.index, outage.end) - before
                work = [value - missed for value in work]
        return [value * PORT_MEGABYTES * 1e6 // PACKET_BYTES for value in work]

    def _optics(self) -> Readings:
        readings: Readings = {"state": 1, "temp": self.use.scaled(41, 52), "vcc": 3250 + self.index}
        for lane in range(4):
            light = 0.95 + (self.index + lane) % 5 / 20
            readings[f"tx_power_{lane}"] = light + 0.1
            readings[f"rx_power_{lane}"] = 0.1 if lane == 2 and self.has("dim-optics") else light
        return readings

    def _hccs(self) -> Readings:
        links = self.model.hccs_links
        flits = self.use.counted(FLITS)
        rate = self.use.scaled(0, LINK_GIGABYTES, 2)
        readings: Readings = {}
        for link in links:
            readings |= {f"statistic_info_{way}_cnt_{link}": flits for way in ("rx", "tx")}
            readings[f"statistic_info_crc_err_cnt_{link}"] = 0
        if links and since(self.version, "6.0.0"):
            readings["bandwidth_info_profiling_time"] = 200
            for way in ("rx", "tx"):
                readings |= {f"bandwidth_info_{way}_{link}": rate for link in links}
                readings[f"bandwidth_info_total_{way}"] = [value * len(links) for value in rate]
        return readings


def _prefixed(prefix: str, readings: Readings) -> Readings:
    return {prefix + name: values for name, values in readings.items()}
