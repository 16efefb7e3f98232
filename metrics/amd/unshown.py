"""The exporter's other names. No panel reads them, but lint knows them and extensions can use them."""

from dashgen import Family, Metric
from dashgen.metrics.amd.groups import MI200, MI300, detail, spellings
from dashgen.units import (
    CELSIUS,
    COUNT,
    GIGABYTES_PER_SECOND,
    MEBIBYTES,
    MEGAHERTZ,
    NONE,
    PERCENT,
    WATTS,
)


def _family(label: str, members: str) -> Family:
    return Family(label, tuple(members.split()))


def _xgmi(name: str, name_from_1_4: str, what: str, neighbours: str = "0 1") -> Metric:
    return detail.gauge(
        f"xgmi_neighbor_{{}}_{name}",
        NONE,
        f"{what} towards a neighbour. No value but 0 has been seen.",
        until="1.4",
        also=spellings(f"gpu_xgmi_nbr_{{}}_{name_from_1_4}", "1.4"),
        family=_family("neighbour", neighbours),
    )


_mi300 = detail.but(hardware=MI300)
_die = _mi300.but(labels=("xcc_index",))
_clock = detail.but(labels=("clock_index", "clock_type"))
_amount = detail.but(family=_family("amount", "total used free"))
_held_down = _die.but(family=_family("cause", "power thermal total"))
_retired = detail.but(group="retired", absent_when="the exporter is 1.4 or later")

PACKAGE_POWER = _mi300.gauge("gpu_package_power", WATTS, "Present power; gpu_power_usage repeats it.")
AVERAGE_POWER = detail.gauge(
    "gpu_average_package_power", WATTS, "Averaged power; gpu_power_usage repeats it.", hardware=MI200
)
HBM_TEMPERATURE = detail.gauge("gpu_hbm_temperature", CELSIUS, "Each HBM stack.", labels=("hbm_index",), hardware=MI200)
VIDEO_BUSY = _die.gauge("gpu_vcn_busy_instantaneous", PERCENT, "The load of each video engine.", since="1.3.1")
JPEG_BUSY = _die.gauge("gpu_jpeg_busy_instantaneous", PERCENT, "The load of each JPEG engine.", since="1.3.1")
PROCESS_OCCUPANCY = detail.gauge(
    "gpu_process_cu_occupancy", PERCENT, "Compute units that a process occupies.", since="1.5", labels=("process_id",)
)
MIN_CLOCK = _clock.gauge("gpu_min_clock", MEGAHERTZ, "The lower limit of each clock.", since="1.4.2")
MAX_CLOCK = _clock.gauge("gpu_max_clock", MEGAHERTZ, "The upper limit of each clock.", since="1.4.2")

MEMORY_BANDWIDTH = _mi300.gauge("gpu_vram_max_bandwidth", GIGABYTES_PER_SECOND, "At the highest clock.", since="1.5")
VISIBLE_MEMORY = _amount.gauge("gpu_{}_visible_vram", MEBIBYTES, "GPU memory that the CPU can address.")
MAPPED_MEMORY = _amount.gauge("gpu_{}_gtt", MEBIBYTES, "Host memory that the GPU may map.")

PCIE_SUM = _mi300.counter("pcie_bidirectional_bandwidth", NONE, "A sum of samples, in an unknown unit.", since="1.4")
PCIE_ROLLOVERS = _mi300.counter("pcie_replay_rollover_count", COUNT, "Times that the replay counter rolled over.")
PCIE_NACKS = _mi300.counter("pcie_nack_{}_count", COUNT, "Refusals of packets.", family=_family("way", "sent received"))

XGMI_IDLE = _xgmi("nop_tx", "nop_tx", "Idle packets")
XGMI_REQUESTS = _xgmi("request_tx", "req_tx", "Requests")
XGMI_RESPONSES = _xgmi("response_tx", "resp_tx", "Responses")
XGMI_BEATS = _xgmi("beats_tx", "beats_tx", "Data beats")
XGMI_THROUGHPUT = _xgmi("tx_throughput", "tx_thrput", "Outgoing beats", "0 1 2 3 4 5")

THROTTLED_NOW = _mi300.gauge(
    "gpu_violation_{}_residency_percentage",
    PERCENT,
    "The share of a 100 ms sample that was throttled.",
    since="1.4.2",
    family=_family("cause", "processor_hot ppt socket_thermal vr_thermal hbm_thermal"),
)
_BELOW = "gpu_violation_gfx_clock_below_host_limit_{}"
CLOCK_HELD = _held_down.counter(f"{_BELOW}_accumulated", COUNT, "Ticks with the clock held down.", since="1.4.2")
CLOCK_HELD_NOW = _held_down.gauge(f"{_BELOW}_percentage", PERCENT, "The same, within 100 ms.", since="1.4.2")
UNLOADED = _die.counter(
    "gpu_violation_low_utilization_accumulated",
    COUNT,
    "Ticks with the clock lowered for lack of work, which is no fault.",
    since="1.4.2",
    also=spellings("gpu_violation_gfx_low_utilization_accumulated", "1.5", "1.5.1"),
)
UNLOADED_NOW = _die.gauge(
    "gpu_violation_low_utilization_percentage",
    PERCENT,
    "The share of a 100 ms sample with the clock lowered for lack of work.",
    since="1.4.2",
    also=spellings("gpu_violation_gfx_low_utilization_percentage", "1.5", "1.5.1"),
)

MEDIA_ACTIVITY = _retired.gauge(
    "gpu_{}_activity",
    PERCENT,
    "Never anything but 0.",
    family=_family("engine", "mma vcn jpeg"),
    labels=("vcn_index", "jpeg_index"),
)
VOLTAGE = _retired.gauge("gpu_voltage", NONE, "Never anything but 0.")
RAIL_VOLTAGE = _retired.gauge("gpu_{}_voltage", NONE, "Never anything but 0.", family=_family("rail", "gfx memory"))
PCIE_BYTES = _retired.gauge("pcie_{}", NONE, "Never anything but 0.", since="1.4", family=_family("way", "rx tx"))

_PROFILED = """
    grbm_gui_active sq_waves grbm_count gui_util_percent fetch_size write_size total_16_ops total_32_ops total_64_ops
    occupancy_percent tensor_active_percent valu_pipe_issue_util sm_active occupancy_elapsed occupancy_per_active_cu
    occupancy_per_cu simd_utilization
    cpc_cpc_stat_busy cpc_cpc_stat_idle cpc_cpc_stat_stall cpc_cpc_tciu_busy cpc_cpc_tciu_idle cpc_cpc_utcl2iu_busy
    cpc_cpc_utcl2iu_idle cpc_cpc_utcl2iu_stall cpc_me1_busy_for_packet_decode cpc_me1_dc0_spi_busy
    cpc_utcl1_stall_on_translation cpc_always_count cpc_adc_valid_chunk_not_avail cpc_adc_dispatch_alloc_done
    cpc_adc_valid_chunk_end cpc_sync_fifo_full_level cpc_sync_fifo_full cpc_gd_busy cpc_tg_send cpc_walk_next_chunk
    cpc_stalled_by_se0_spi cpc_stalled_by_se1_spi cpc_stalled_by_se2_spi cpc_stalled_by_se3_spi cpc_lte_all
    cpc_sync_wrreq_fifo_busy cpc_cane_busy cpc_cane_stall
    cpf_cmp_utcl1_stall_on_translation cpf_cpf_stat_busy cpf_cpf_stat_idle cpf_cpf_stat_stall cpf_cpf_tciu_busy
    cpf_cpf_tciu_idle cpf_cpf_tciu_stall
"""
PROFILER = detail.gauge(
    "gpu_prof_{}",
    NONE,
    "A hardware counter within one short sample, so it has no rate.",
    since="1.3",
    family=_family("counter", _PROFILED),
    group="profiler",
    optional=True,
)
