"""NPU-Exporter stamps its chip samples, so their series end without a stale marker and linger for 5 minutes."""

from dataclasses import replace

from dashgen.dsl.site import AlertSettings, Matcher, Site
from dashgen.rules.ascend import availability, faults, links, memory, optics, thermal
from tests.support.alert_cases import Case, fires, quiet, series
from tests.support.site import only

NODE = "10.0.0.1:8082"
TARGET = {"job": "npu-1", "instance": NODE}
CHIP_1 = {"node": NODE, "device": "1"}


def chip(name, *steps, device=1, machine="A", **more):
    labels = {**TARGET, "namespace": "npu-exporter", "pod": "exporter", "id": str(device), "model_name": "910B3"}
    labels["vdie_id"] = "" if "vnpu" in name else f"{machine}-{device}"
    return series(name if "npu_" in name else f"npu_chip_{name}", labels | more, *steps, stale=False)


def health(*steps, **more):
    return chip("info_health_status", *steps, **more)


def code(*steps, slot="", **more):
    return chip(f"info_error_code{slot}", *steps, **more)


def target(up=(1,), chips=(2,), **more):
    return [series("up", TARGET | more, *up), series("machine_npu_nums", TARGET | more, *chips)]


def growing(per_minute, start=10, stop=1000, base=0):
    return lambda minute: base + per_minute * max(0, min(minute, stop) - start)


def light(way, *steps, fitted=1, ups=1):
    """Lane 2 takes the steps, beside a good lane."""
    port = [chip("optical_state", fitted), chip("link_up_num", ups), chip("info_link_status", min(ups, 1))]
    return [*port, chip(f"optical_{way}_power_0", 1.1), chip(f"optical_{way}_power_2", *steps)]


def busy(*steps, **labels):
    return chip("container_npu_utilization", *steps, **{"pod_name": "train", **labels})


def on_a_node(case):
    """With an exporter that answers and the health of chips 0 to 3, unless the case has its own."""
    selectors = " ".join(each.selector for each in case.series)
    exporter = [] if "machine_npu_nums" in selectors else target()
    chips = [] if "health_status" in selectors else [health(1, device=n) for n in range(4)]
    return replace(case, series=[*case.series, *exporter, *chips])


def through_outages(case):
    """Every third scrape fails and later 8 minutes are missing, with samples that linger through both."""
    (alerts,) = case.expect.values()
    return replace(
        case,
        story="through failed scrapes and a gap",
        series=[_interrupted(each) for each in case.series],
        expect=dict.fromkeys(range(40, 75), alerts),
    )


def _interrupted(series):
    failed = 0 if series.selector.startswith("up{") else None

    def sampled(value):
        def at(minute):
            if minute in range(45, 53):
                return None
            return failed if minute % 3 == 2 else value(minute) if callable(value) else value

        return at

    return replace(series, changes=[(start, sampled(value)) for start, value in series.changes])


def jitter(minute):
    return 300 + minute % 3


def taken_over(*old):
    """Machine A, of three chips, leaves at minute 20. Two minutes later B, of two, has its address."""
    leaving = [health(1, (20, None), device=n) for n in range(3)]
    return [*old, *leaving, *(health((22, 1), device=n, machine="B") for n in range(2)), *target(*BRIEFLY_GONE)]


BRIEFLY_GONE = (1, (20, None), (22, 1)), (3, (20, None), (22, 2))
DEAD = [*target((1, (10, 0)), (2, (10, None))), health(1, (10, None))]
FROZEN = [*target(), health(1, (10, None), device=0), health(1, (10, None))]
EMPTY = [*target(chips=(2, (10, 0))), health(1, (10, None), device=0), health(1, (10, None))]
BARE = {"model_name": "", "vdie_id": ""}
MOVED = {"instance": "10.0.0.2:8082"}
HOLDER = {**CHIP_1, "namespace": "team", "pod": "train"}
CRC_3 = "info_hccs_statistic_info_crc_err_cnt_3"
RETIRED = "info_hbm_ecc_double_bit_isolated_pages_cnt"
UNCORRECTED = "info_hbm_ecc_double_bit_error_cnt"

_AVAILABILITY = [
    Case(
        availability.LOST,
        "one chip goes, and is missed for a day",
        [*target(chips=(2, (10, 1))), health(1, device=0), health(1, (10, None))],
        {28: [{**CHIP_1, "vdie_id": "A-1"}], 1440: [CHIP_1]},
        every=4,
    ),
    quiet(availability.LOST, "a smaller node takes the address while the old chips linger", taken_over(), until=60),
    quiet(availability.LOST, "all chips go, which is one alert", EMPTY),
    Case(availability.ALL_LOST, "all chips go", EMPTY, {35: [{"node": NODE}], 60: [{"node": NODE}]}),
    quiet(availability.ALL_LOST, "the exporter dies", DEAD),
    quiet(availability.ALL_LOST, "the samples are stale", FROZEN),
    quiet(availability.STALE, "all chips go", EMPTY),
    Case(
        availability.FROZEN,
        "a busy chip's power stops moving",
        [*target(), chip("info_power", jitter, (20, 300)), chip("info_utilization", 70)],
        {30: [], 45: [{"node": NODE}]},
    ),
    quiet(
        availability.FROZEN,
        "the node goes idle",
        [*target(), chip("info_power", jitter, (20, 90)), chip("info_utilization", 70, (20, 0))],
        until=60,
    ),
    quiet(availability.FROZEN, "a fixed figure", [chip("info_power", 12, (5, 13)), chip("info_utilization", 70)]),
    quiet(
        availability.FROZEN,
        "the samples are stale, which has its own alert",
        [*FROZEN, chip("info_power", jitter, (10, None)), chip("info_utilization", 70, (10, None))],
    ),
    fires(availability.HELPERS_MISSING, "no recording rules", [*target(), health(1)], {}, helpers=False),
    quiet(availability.HELPERS_MISSING, "they are recorded", [*target(), health(1)]),
    quiet(availability.LOST, "the exporter dies", DEAD),
    quiet(availability.LOST, "the node's clock falls behind", FROZEN),
    quiet(
        availability.LOST,
        "a pod changes, a vNPU goes and a read fails",
        [*target(chips=(3, (10, 2))), health(1, (10, None), pod_name="a"), health((10, -1), pod_name="b")],
    ),
    quiet(
        availability.LOST,
        "the exporter restarts under a new address",
        [
            *(*target((1, (10, None)), (1, (10, None))), health(1, (10, None))),
            *(*target([(11, 1)], [(11, 1)], **MOVED), health((11, 1), **MOVED)),
        ],
    ),
    Case(
        availability.EXPORTER_DOWN,
        "one alert, for 6 hours",
        DEAD,
        {25: [{"instance": NODE, "node": NODE}], 380: [{"instance": NODE}]},
    ),
    fires(
        availability.EXPORTER_DOWN,
        "a selector finds one that never answered",
        [series("up", TARGET, 0)],
        {"instance": NODE},
        site=only("ascend", selector=(Matcher("job", "=", "npu-1"),)),
    ),
    Case(
        availability.EXPORTER_DOWN,
        "one alert, though two jobs scrape it",
        [*DEAD, *target((1, (10, 0)), (2, (10, None)), job="npu-exporter")],
        {25: [{"instance": NODE, "node": NODE}]},
    ),
    quiet(availability.EXPORTER_DOWN, "other software is down", [*target(), series("up", {"job": "db"}, 0)]),
    fires(availability.STALE, "samples stop while the exporter answers", FROZEN, {"node": NODE}, at=30, says="2 chips"),
    quiet(availability.STALE, "the exporter dies", DEAD),
    quiet(availability.STALE, "a node has no chips", target(chips=(0,))),
]

_IDLE = [
    fires(availability.ALLOCATED_BUT_IDLE, "with honorLabels", [busy(2, namespace="team")], HOLDER, says="2%"),
    fires(availability.ALLOCATED_BUT_IDLE, "without honorLabels", [busy(0, exported_namespace="team")], HOLDER),
    fires(
        availability.ALLOCATED_BUT_IDLE,
        "one of two vNPUs",
        [
            chip("vnpu_pod_aicore_utilization", 0, exported_namespace="team", pod_name="train", v_dev_id="100"),
            chip("vnpu_pod_aicore_utilization", 80, exported_namespace="team", pod_name="serve", v_dev_id="101"),
        ],
        HOLDER,
    ),
    quiet(
        availability.ALLOCATED_BUT_IDLE,
        "busy, free, or shared by pods that have no name",
        [busy(6), chip("info_utilization", 0, device=2), busy(0, device=3, pod_name="not_displayed_for_multi_pod")],
    ),
]

_FAULTS = [
    Case(
        faults.UNHEALTHY,
        "stays through a pod change, and resolves",
        [health(1, device=0), health(1, (2, 0), (20, None), pod_name="a"), health((20, 0), (30, 1))],
        {18: [CHIP_1], 22: [CHIP_1], 32: []},
    ),
    quiet(faults.UNHEALTHY, "unreadable", [health(1, (10, -1))]),
    quiet(
        faults.UNHEALTHY,
        "one failed read lingers after the exporter dies",
        [*target((1, (11, 0)), (2, (11, None))), health(1, (10, 0), (11, None))],
    ),
    fires(faults.UNREADABLE, "reads keep failing", [health(1, (10, -1))], CHIP_1),
    quiet(faults.UNREADABLE, "one read fails", [health(1, (10, -1), (11, 1))]),
    fires(
        faults.FAULT_CODE,
        "an unknown code is in hex",
        [code(0, (10, 0x8C0A4E0B))],
        {**CHIP_1, "code": "0x8C0A4E0B"},
        says="0x8C0A4E0B (not catalogued)",
    ),
    Case(
        faults.FAULT_CODE,
        "a code that changes slot is still one alert",
        [code((5, 0x80E18401), (20, 0x80E00209), (30, None)), code((5, 0x80E00209), (20, None), slot="_1")],
        {18: [{"code": "0x80E00209"}], 22: [{"code": "0x80E00209"}], 40: []},
        says="HBM above 95",
    ),
    quiet(
        faults.FAULT_CODE,
        "no fault, a passing one, and those of other alerts",
        [
            *(code(0, device=0), code((10, 0x80E01801), (11, None), device=2)),
            *(code(0x81078603), code(0x80E18401, slot="_1"), code(0x40F84E00, slot="_2")),
        ],
    ),
    fires(
        faults.FATAL_CODE,
        "in the last slot",
        [code((10, 0x80E18401)), code((10, 0x80E18402), slot="_9")],
        {**CHIP_1, "code": "0x80E18402"},
        at=12,
        says="64 HBM rows retired",
    ),
    fires(
        faults.FATAL_CODE,
        "the node comes from the site's label",
        [code(0x40F84E00, host="npu-a"), health(1, host="npu-a"), *target(host="npu-a")],
        {"node": "npu-a", "device": "1", "code": "0x40F84E00"},
        site=only("ascend", node_label="host"),
    ),
    quiet(faults.FATAL_CODE, "other codes", [code(0, device=0), code(0x80E18401), code(0x80E18403, slot="_1")]),
]

_MEMORY_AND_HEAT = [
    Case(
        memory.UNCORRECTED_ECC,
        "until the reboot",
        [chip("info_hbm_ecc_double_bit_error_cnt", 0, (10, 1), (40, 0))],
        {12: [CHIP_1], 39: [CHIP_1], 56: []},
    ),
    quiet(
        memory.UNCORRECTED_ECC,
        "an old count under the exporter's new address",
        [*target([(10, 1)], [(10, 2)], **MOVED), health((10, 1), **MOVED), chip(UNCORRECTED, (10, 2), **MOVED)],
    ),
    Case(
        memory.UNCORRECTED_ECC,
        "other chips under the address inherit nothing",
        taken_over(chip(UNCORRECTED, 0, (10, 1), (20, None))),
        {19: [CHIP_1], 23: []},
    ),
    quiet(
        memory.UNCORRECTED_ECC,
        "an error from before boot",
        [chip("info_hbm_ecc_double_bit_error_cnt", 0), chip("info_hbm_ecc_total_double_bit_error_cnt", 3)],
    ),
    fires(memory.PAGES_RETIRED, "16 pages", [chip(RETIRED, 16)], CHIP_1),
    fires(memory.PAGES_RETIRED, "the driver's code alone", [chip(RETIRED, 4), code(0x80E18401, slot="_1")], CHIP_1),
    quiet(memory.PAGES_RETIRED, "15 pages", [chip(RETIRED, 15), code(0)]),
    fires(memory.WORN_OUT, "64 pages", [chip(RETIRED, 64)], CHIP_1, says="64 pages"),
    quiet(memory.WORN_OUT, "63 pages", [chip(RETIRED, 63)]),
    fires(thermal.HBM_TEMPERATURE, "96 degrees", [chip("info_hbm_temperature", 96)], CHIP_1, says="96 °C"),
    quiet(thermal.HBM_TEMPERATURE, "95 degrees", [chip("info_hbm_temperature", 95)]),
    fires(
        thermal.TEMPERATURE,
        "only an id label, as in 3.0",
        [chip("info_temperature", 91, **BARE), health(1, **BARE)],
        CHIP_1,
    ),
    fires(
        thermal.TEMPERATURE,
        "a model's own limit",
        [chip("info_temperature", 85), chip("info_temperature", 85, device=2, model_name="310P3")],
        CHIP_1,
        site=Site(alerts={"NPUTemperatureHigh": AlertSettings(models={"910B3": 80})}),
    ),
    quiet(
        thermal.TEMPERATURE,
        "a pod's last, hot sample lingers",
        [chip("info_temperature", 70, (10, 95), (11, None), pod_name="a"), chip("info_temperature", (11, 60))],
    ),
]

_LINKS = [
    Case(
        links.LINK_DOWN,
        "down since before the history began",
        [chip("info_link_status", 0, (20, 1)), chip("link_up_num", 1, (20, 2))],
        {15: [CHIP_1], 21: []},
    ),
    fires(
        links.LINK_DOWN,
        "not back after a reboot",
        [chip("info_link_status", 1, (10, 0)), chip("link_up_num", 1, (10, 0))],
        CHIP_1,
    ),
    fires(
        links.LINK_DOWN,
        "one of an A5 chip's ports",
        [chip("info_link_status", *steps, udie="0", port=str(n)) for n, steps in enumerate([(1,), (1, (10, 0)), (0,)])],
        {**CHIP_1, "port": "1"},
    ),
    quiet(
        links.LINK_DOWN,
        "an uncabled chip takes the address of a cabled one",
        taken_over(chip("info_link_status", 1, (20, None)), chip("info_link_status", (22, 0), machine="B")),
        until=60,
    ),
    quiet(links.LINK_DOWN, "never cabled", [chip("info_link_status", 0), chip("link_up_num", 0)]),
    quiet(links.LINK_DOWN, "unreadable", [chip("info_link_status", 1, (10, -1)), chip("link_up_num", 1)]),
    quiet(links.LINK_DOWN, "the node shuts down", [*DEAD, chip("info_link_status", 1, (8, 0), (10, None))]),
    Case(
        links.FLAPPING,
        "resolves within 30 minutes of the last flap",
        [chip("link_up_num", growing(1, stop=20, base=1))],
        {22: [CHIP_1], 50: []},
    ),
    fires(links.FLAPPING, "five in five hours", [chip("link_up_num", lambda minute: 1 + minute // 60)], CHIP_1, at=310),
    quiet(links.FLAPPING, "four on top of an old count", [chip("link_up_num", growing(1, stop=14, base=40))]),
    quiet(
        links.FLAPPING,
        "a reboot, with the old count lingering",
        [chip("link_up_num", 40, (10, None), pod_name="a"), chip("link_up_num", (10, 1))],
    ),
    fires(links.PROBE_FAILING, "link up", [chip("info_network_status", 0), chip("info_link_status", 1)], CHIP_1),
    quiet(links.PROBE_FAILING, "link down", [chip("info_network_status", 0), chip("info_link_status", 0)]),
    quiet(links.PROBE_FAILING, "unreadable", [chip("info_network_status", -1), chip("info_link_status", 1)]),
    Case(
        links.PORT_ERRORS,
        "two counters grow, in one alert",
        [chip("info_rx_fcs_num", growing(5, stop=40)), chip("mac_rx_bad_pkt_num", growing(5, stop=40))],
        {35: [CHIP_1], 55: []},
        says="50 in",
    ),
    fires(
        links.PORT_ERRORS,
        "through a pod change",
        [
            chip("roce_verification_err_num", growing(5), (20, None), pod_name="a"),
            chip("roce_verification_err_num", (20, growing(5)), pod_name="b"),
        ],
        CHIP_1,
        at=35,
    ),
    quiet(links.PORT_ERRORS, "one burst, and a reset", [chip("mac_rx_bad_pkt_num", 900, (10, 5000), (30, 0))]),
    fires(
        links.RETRANSMISSIONS,
        "one in a hundred",
        [chip("roce_new_pkt_rty_num", growing(100)), chip("roce_tx_all_pkt_num", growing(10_000))],
        CHIP_1,
        says="repeats 1%",
    ),
    quiet(
        links.RETRANSMISSIONS,
        "one in ten thousand",
        [chip("roce_new_pkt_rty_num", growing(100)), chip("roce_tx_all_pkt_num", growing(1_000_000))],
    ),
    fires(
        links.HCCS_ERRORS,
        "growth among failed reads",
        [
            chip(CRC_3, lambda minute: -1 if minute % 4 == 0 else 5 * minute),
            chip("info_hccs_statistic_info_crc_err_cnt_4", 7),
        ],
        {**CHIP_1, "link": "3"},
    ),
    quiet(links.HCCS_ERRORS, "failed reads alone", [chip(CRC_3, lambda minute: -1 if minute % 4 == 0 else 3e6)]),
    fires(links.SIO_ERRORS, "on sending", [chip("info_sio_crc_tx_err_cnt", growing(5))], CHIP_1),
    quiet(links.SIO_ERRORS, "an old count", [chip("info_sio_crc_rx_err_cnt", 5000)]),
]

_OPTICS = [
    fires(optics.RECEIVE_LOW, "0.59 mW", light("rx", 0.59), CHIP_1, says="0.6 mW"),
    quiet(optics.RECEIVE_LOW, "0.61 mW", light("rx", 0.61)),
    quiet(optics.RECEIVE_LOW, "no module", light("rx", 0, fitted=0)),
    quiet(optics.RECEIVE_LOW, "a module that was never cabled", light("rx", 0, ups=0)),
    fires(optics.RECEIVE_VERY_LOW, "0.14 mW", light("rx", 0.14), CHIP_1),
    quiet(optics.RECEIVE_VERY_LOW, "0.15 mW", light("rx", 0.15)),
    fires(optics.RECEIVE_HIGH, "2.31 mW", light("rx", 2.31), CHIP_1),
    quiet(optics.RECEIVE_HIGH, "2.29 mW", light("rx", 2.29)),
    fires(optics.SEND_LOW, "0.19 mW", light("tx", 0.19), CHIP_1),
    quiet(optics.SEND_LOW, "0.21 mW", light("tx", 0.21)),
    fires(optics.SEND_HIGH, "2.51 mW", light("tx", 2.51), CHIP_1),
    quiet(optics.SEND_HIGH, "2.49 mW", light("tx", 2.49)),
    fires(optics.MODULE_MISSING, "pulled", [chip("optical_state", 1, (10, 0))], CHIP_1),
    quiet(optics.MODULE_MISSING, "a copper cable", [chip("optical_state", 0)]),
]

# Each lasts from minute 10 on.
_LASTING = {
    faults.UNHEALTHY: [health(1, (10, 0))],
    faults.UNREADABLE: [health(1, (10, -1))],
    faults.FAULT_CODE: [code((10, 0x80E00209))],
    faults.FATAL_CODE: [code((10, 0x40F84E00))],
    memory.UNCORRECTED_ECC: [chip(UNCORRECTED, 0, (10, 1))],
    memory.WORN_OUT: [chip(RETIRED, 63, (10, 64))],
    thermal.TEMPERATURE: [chip("info_temperature", 60, (10, 95))],
    links.LINK_DOWN: [chip("info_link_status", 1, (10, 0))],
    links.PROBE_FAILING: [chip("info_network_status", 1, (10, 0)), chip("info_link_status", 1)],
    links.FLAPPING: [chip("link_up_num", growing(1, base=1))],
    links.PORT_ERRORS: [chip("mac_rx_bad_pkt_num", growing(2))],
    links.RETRANSMISSIONS: [chip("roce_new_pkt_rty_num", growing(100)), chip("roce_tx_all_pkt_num", growing(10_000))],
    links.HCCS_ERRORS: [chip(CRC_3, growing(2))],
    links.SIO_ERRORS: [chip("info_sio_crc_rx_err_cnt", growing(2))],
    optics.RECEIVE_LOW: light("rx", 1.1, (10, 0.5)),
    optics.MODULE_MISSING: [chip("optical_state", 1, (10, 0))],
    availability.ALLOCATED_BUT_IDLE: [busy(70, (10, 0), namespace="team")],
}

CASES = [
    *_AVAILABILITY,
    *map(on_a_node, (*_IDLE, *_FAULTS, *_MEMORY_AND_HEAT, *_LINKS, *_OPTICS)),
    *(through_outages(on_a_node(fires(alert, "", inputs, CHIP_1))) for alert, inputs in _LASTING.items()),
    through_outages(fires(availability.STALE, "", FROZEN, {"node": NODE})),
]
