import re
from dataclasses import replace

from dashgen.dsl.site import AlertSettings, Matcher, Site
from dashgen.rules.dcgm import availability, fabric, links, memory, thermal, xids
from tests.support.alert_cases import Case, fires, quiet, series
from tests.support.site import only

TARGET = {"job": "gpus", "instance": "10.0.0.1:9400", "namespace": "monitoring", "pod": "exporter-1"}
GPU_1 = {"node": "n1", "device": "1"}


def field(name, *steps, gpu=1, **labels):
    own = {"UUID": f"GPU-{gpu}", "gpu": str(gpu), "device": f"nvidia{gpu}", "modelName": "H100", "Hostname": "n1"}
    name = name if name.startswith("DCGM_") else f"DCGM_FI_DEV_{name}"
    return series(name, {**TARGET, **own, **labels}, *steps)


def new_field(name, *steps, **labels):
    return field(name, *steps, Hostname="", hostname="n1", **labels)


def up(*steps, **labels):
    return series("up", {**TARGET, **labels}, *steps)


def per_minute(amount):
    return lambda minute: amount * minute


def both(alert, name, healthy, faulty, **more):
    """A field that turns bad on GPU 1 at minute 15, beside a healthy GPU."""
    peer = field(name, healthy, gpu=0)
    return [
        fires(alert, name, [peer, field(name, healthy, (15, faulty))], GPU_1, **more),
        quiet(alert, f"{name} at its limit", [peer]),
    ]


CLOCK = field("SM_CLOCK", 1400)
FATAL_79 = {**GPU_1, "xid": "79", "severity": "critical"}
REBOOTED = field("SM_CLOCK", 1400, (50, None), (55, 1400))
XIDS = [
    Case(
        xids.XID_FATAL,
        "a plain gauge fires at once, and until it is cleared",
        [CLOCK, field("XID_ERRORS", 0, (40, 79), (200, 0))],
        {39: [], 40: [FATAL_79], 199: [FATAL_79], 206: []},
        says="fallen off the bus",
    ),
    fires(
        xids.XID_FATAL,
        "4.9 has no series before",
        [new_field("SM_CLOCK_HERTZ", 1e9), new_field("XID_ERROR", (40, 79), err_code="79")],
        FATAL_79,
    ),
    fires(xids.XID_FATAL, "a hardware fault that needs a reset", [CLOCK, field("XID_ERRORS", 0, (30, 62))], GPU_1),
    fires(xids.XID_FATAL, "it was there at first sight", [CLOCK, field("XID_ERRORS", 79)], FATAL_79),
    Case(
        xids.XID_FATAL,
        "a harmless code hides it on a plain gauge",
        [CLOCK, field("XID_ERRORS", 0, (40, 48), (41, 63))],
        {120: [{"xid": "48"}]},
    ),
    Case(
        xids.XID_FATAL,
        "a harmless code hides it as a new series",
        [CLOCK, field("XID_ERRORS", (40, 79), (41, None), err_code="79"), field("XID_ERRORS", (41, 45), err_code="45")],
        {120: [FATAL_79]},
    ),
    Case(
        xids.XID_FATAL,
        "a second fatal code is the same incident",
        [CLOCK, field("XID_ERRORS", 0, (20, 119), (22, 120))],
        {23: [{"xid": "119"}], 60: [{"xid": "119"}]},
    ),
    Case(
        xids.XID_FATAL,
        "a restarted exporter's false 0 clears nothing",
        [REBOOTED, field("XID_ERRORS", 79, (50, None), (55, 0), (56, 79))],
        {minute: [FATAL_79] for minute in range(49, 62)},
    ),
    Case(
        xids.XID_FATAL,
        "it outlasts a dead exporter",
        [up(1, (20, 0)), field("SM_CLOCK", 1400, (20, None)), field("XID_ERRORS", 79, (20, None))],
        {120: [FATAL_79]},
    ),
    Case(
        xids.XID_FATAL,
        "it ends with the node",
        [up(1, (20, None)), field("SM_CLOCK", 1400, (20, None)), field("XID_ERRORS", 79, (20, None))],
        {19: [FATAL_79], 36: []},
    ),
    Case(
        xids.XID_FATAL,
        "a replacement inherits nothing",
        [
            *(field(name, value, (20, None)) for name, value in (("SM_CLOCK", 1400), ("XID_ERRORS", 79))),
            field("SM_CLOCK", (25, 1400), UUID="GPU-new"),
        ],
        {19: [FATAL_79], 26: []},
    ),
    Case(
        xids.XID_FATAL,
        "the same code after a reboot pages again",
        [REBOOTED, field("XID_ERRORS", 79, (50, None), (62, 79), err_code="79")],
        {49: [FATAL_79], 60: [], 62: [FATAL_79]},
    ),
    Case(
        xids.XID_FATAL,
        "an upgrade that adds err_code does not interrupt it",
        [CLOCK, field("XID_ERRORS", 79, (50, None)), field("XID_ERRORS", (50, 79), err_code="79")],
        {minute: [FATAL_79] for minute in range(48, 58)},
    ),
    Case(
        xids.XID_FATAL,
        "only the exporter's window count saw it",
        [CLOCK, field("XID_ERRORS", 0, (20, 45)), field("DCGM_EXP_XID_ERRORS_COUNT", (20, 1), (25, None), xid="79")],
        {60: [FATAL_79]},
    ),
    fires(
        xids.XID_FATAL,
        "four MIG instances are one alert",
        [CLOCK, *(field("XID_ERRORS", 0, (30, 79), GPU_I_ID=str(n)) for n in range(4))],
        FATAL_79,
    ),
    quiet(xids.XID_FATAL, "a page fault", [CLOCK, field("XID_ERRORS", 0, (15, 31))]),
    Case(
        xids.XID_ERROR,
        "a contained error, for half an hour",
        [CLOCK, field("XID_ERRORS", 0, (30, 94))],
        {29: [], 30: [{**GPU_1, "xid": "94"}], 59: [{}], 61: []},
    ),
    fires(
        xids.XID_ERROR,
        "an unlisted code",
        [CLOCK, field("XID_ERRORS", 0, (30, 199))],
        {"xid": "199"},
        says="not catalogued",
    ),
    Case(
        xids.XID_ERROR,
        "a code returns after another has replaced it",
        [CLOCK, field("XID_ERRORS", 94, (10, 43), (60, 94))],
        {59: [], 60: [{"xid": "94"}]},
    ),
    *(
        Case(
            xids.XID_ERROR, f"{name} sees a repeat", [CLOCK, field("XID_ERRORS", 94), count], {55: [], 70: [{}], 95: []}
        )
        for name, count in {
            "the window count": field("DCGM_EXP_XID_ERRORS_COUNT", (60, 1), (65, None), xid="94"),
            "the total": field("DCGM_EXP_XID_ERRORS_TOTAL", 1, (60, 2), xid="94"),
        }.items()
    ),
    quiet(
        xids.XID_ERROR,
        "an old code outlives an hour's outage of its exporter",
        [up(1, (20, 0), (80, 1)), *(field(name, 94, (20, None), (80, 94)) for name in ("SM_CLOCK", "XID_ERRORS"))],
        until=100,
    ),
    quiet(xids.XID_ERROR, "fatal and application codes", [CLOCK, field("XID_ERRORS", 0, (15, 31), (20, 79))]),
    Case(
        xids.XID_APPLICATION,
        "a page fault",
        [CLOCK, field("XID_ERRORS", 0, (30, 31))],
        {45: [{**GPU_1, "xid": "31", "severity": "info"}], 65: []},
    ),
    quiet(xids.XID_APPLICATION, "a fatal code", [CLOCK, field("XID_ERRORS", 0, (30, 79))]),
]

GONE = field("SM_CLOCK", 1400, (20, None))
PEER = field("SM_CLOCK", 1400, gpu=0)
OTHER_JOB = up(1, job="prometheus", instance="localhost:9090", pod="")
RESTARTED = {"instance": "10.0.0.2:9400", "pod": "exporter-2"}
NAMED_JOB = only("dcgm", selector=(Matcher("job", "=", "gpus"),))
HELD = {"exported_namespace": "team", "exported_pod": "notebook"}
HOLDER = {**GPU_1, "namespace": "team", "pod": "notebook"}
AVAILABILITY = [
    fires(
        availability.EXPORTER_DOWN,
        "once for two jobs",
        [each for job in "ab" for each in (up(1, (20, 0), job=job), field("SM_CLOCK", 1400, (20, None), job=job))],
        {"node": "n1"},
    ),
    Case(
        availability.GPU_LOST, "for a day", [up(1), PEER, GONE], {20: [], 36: [GPU_1], 1480: [GPU_1], 1532: []}, every=4
    ),
    Case(
        availability.GPU_LOST,
        "it outlasts a dead exporter, and ends with the node",
        [up(1, (40, 0), (100, None)), field("SM_CLOCK", 1400, (40, None), gpu=0), GONE, OTHER_JOB],
        {99: [GPU_1], 102: []},
    ),
    quiet(availability.GPU_LOST, "all at once is another alert", [up(1), GONE]),
    Case(
        availability.ALL_GPUS_LOST,
        "all at once, while every third scrape fails",
        [up(lambda minute: int(minute % 3 > 0)), field("SM_CLOCK", lambda m: 1400 if m % 3 and m < 20 else None)],
        {minute: [{"node": "n1", "severity": "critical"}] for minute in range(40, 50)},
    ),
    quiet(availability.ALL_GPUS_LOST, "the exporter dies", [up(1, (20, 0)), GONE]),
    quiet(availability.ALL_GPUS_LOST, "it answers empty as its node shuts down", [up(1, (22, 0), (25, None)), GONE]),
    quiet(
        availability.ALL_GPUS_LOST,
        "another port of the same container",
        [up(1, container="c"), CLOCK, up(1, container="c", instance="10.0.0.1:8080")],
    ),
    quiet(availability.EXPORTER_DOWN, "it answers, with nothing", [up(lambda m: int(m % 3 > 0)), GONE]),
    quiet(availability.EXPORTER_DOWN, "the last node is scaled away", [up(1, (20, 0), (24, None)), GONE, OTHER_JOB]),
    Case(
        availability.EXPORTER_DOWN,
        "every exporter crash-loops after an upgrade, for a day",
        [up(1, (20, None), container="c"), GONE, up((21, 0), container="c", **RESTARTED)],
        {36: [{"instance": RESTARTED["instance"]}], 1480: [{}]},
        every=4,
    ),
    Case(
        availability.EXPORTER_DOWN,
        "through a gap of 8 minutes",
        [series("up", TARGET, 1, (20, 0), (40, None), (48, 0), stale=False), GONE],
        {minute: [{"node": "n1"}] for minute in range(39, 52)},
    ),
    Case(
        availability.EXPORTER_FROZEN,
        "the energy counter stops",
        [field("TOTAL_ENERGY_CONSUMPTION", per_minute(1000), (20, 20_000), (90, per_minute(1000)))],
        {46: [{"node": "n1"}], 89: [{}], 91: []},
    ),
    quiet(availability.EXPORTER_FROZEN, "a counter that never moved", [field("TOTAL_ENERGY_CONSUMPTION", 7)]),
    quiet(
        availability.EXPORTER_FROZEN,
        "the exporter dies",
        [field("TOTAL_ENERGY_CONSUMPTION", per_minute(1000), (20, None))],
    ),
    fires(availability.HELPERS_MISSING, "only the alerts are loaded", [PEER], {"severity": "warning"}, helpers=False),
    quiet(availability.HELPERS_MISSING, "all is recorded", [up(1), PEER]),
    fires(
        availability.GPU_LOST,
        "still after the exporter restarts and is upgraded",
        [
            up(1, (30, None)),
            up((30, 1), **RESTARTED),
            GONE,
            field("SM_CLOCK", 1400, (30, None), gpu=0),
            new_field("SM_CLOCK_HERTZ", (30, 1e9), gpu=0, **RESTARTED),
        ],
        GPU_1,
    ),
    fires(
        availability.GPU_LOST,
        "the others are renumbered",
        [up(1), field("SM_CLOCK", 1400, (20, None), gpu=0), GONE, field("SM_CLOCK", (20, 1400), gpu=0, UUID="GPU-1")],
        {"UUID": "GPU-0"},
    ),
    Case(
        availability.GPU_LOST,
        "a replacement ends it",
        [up(1), PEER, GONE, field("SM_CLOCK", (40, 1400), UUID="GPU-new")],
        {30: [GPU_1], 45: []},
    ),
    quiet(availability.GPU_LOST, "the exporter is down", [up(1, (20, 0)), GONE]),
    quiet(availability.GPU_LOST, "the node is removed", [up(1, (20, None)), GONE]),
    quiet(
        availability.GPU_LOST, "an upgrade renames everything", [up(1), GONE, new_field("SM_CLOCK_HERTZ", (20, 1e9))]
    ),
    Case(
        availability.EXPORTER_DOWN,
        "once, for as long as it lasts",
        [up(1, (20, 0)), GONE, field("SM_CLOCK", 1400, (20, None), gpu=0)],
        {45: [{"instance": TARGET["instance"], "node": "n1"}], 1600: [{}]},
        every=3,
    ),
    fires(
        availability.EXPORTER_DOWN,
        "the selector knows one that never answered",
        [up(0), up(0, job="other")],
        {"job": "gpus"},
        site=NAMED_JOB,
    ),
    fires(
        availability.EXPORTER_DOWN, "still once with a selector", [up(1, (20, 0)), GONE], {"node": "n1"}, site=NAMED_JOB
    ),
    quiet(availability.EXPORTER_DOWN, "another target in its job", [up(1), CLOCK, up(0, **RESTARTED)]),
    quiet(
        availability.EXPORTER_DOWN,
        "a selector that names no job",
        [up(0)],
        site=only("dcgm", selector=(Matcher("namespace", "=", "monitoring"),)),
    ),
    fires(
        availability.ALLOCATED_BUT_IDLE, "without honorLabels", [up(1), field("GPU_UTIL", 4, **HELD)], HOLDER, says="4%"
    ),
    fires(
        availability.ALLOCATED_BUT_IDLE,
        "4.9 with honorLabels",
        [up(1), new_field("GPU_UTIL_RATIO", 0.04, namespace="team", pod="notebook")],
        HOLDER,
    ),
    fires(
        availability.ALLOCATED_BUT_IDLE,
        "the old label names",
        [up(1), field("GPU_UTIL", 0, UUID="", uuid="GPU-1", pod_namespace="team", pod_name="notebook")],
        HOLDER,
    ),
    fires(
        availability.ALLOCATED_BUT_IDLE,
        "one MIG instance",
        [
            up(1),
            field("DCGM_FI_PROF_GR_ENGINE_ACTIVE", 0, GPU_I_ID="1", **HELD),
            field("DCGM_FI_PROF_GR_ENGINE_ACTIVE", 0.9, GPU_I_ID="2", exported_pod="busy"),
        ],
        HOLDER,
    ),
    quiet(
        availability.ALLOCATED_BUT_IDLE,
        "a free GPU has the exporter's pod, or none",
        [up(1), field("GPU_UTIL", 0), field("GPU_UTIL", 0, gpu=0, pod="", namespace="")],
    ),
    quiet(
        availability.ALLOCATED_BUT_IDLE,
        "a busy pod",
        [up(1), field("GPU_UTIL", 6, **HELD), new_field("GPU_UTIL_RATIO", 0.06, gpu=0, **HELD)],
    ),
]

SLURMD = [
    series(name, {"namespace": "team", "node": "notebook"}, 8)
    for name in ("slurm_node_gpu_total", "slurm_scheduler_dbd_queue")
]
AVAILABILITY.append(
    quiet(availability.ALLOCATED_BUT_IDLE, "a slurmd pod", [up(1), field("GPU_UTIL", 0, **HELD), *SLURMD])
)

PAGES = [field("RETIRED_DBE", 3), field("RETIRED_SBE", 59)]
MEMORY = [
    Case(
        memory.UNCORRECTED_ECC,
        "the error ends the pod, so it arrives on a new series",
        [field("ECC_DBE_VOL_TOTAL", 0, (20, None), **HELD), field("ECC_DBE_VOL_TOTAL", (20, 1))],
        {21: [GPU_1], 50: []},
    ),
    quiet(memory.UNCORRECTED_ECC, "an old error, then a reset", [field("ECC_DBE_VOL_TOTAL", 2, (20, 0))]),
    quiet(memory.UNCORRECTED_ECC, "a false 0 at first sight", [field("ECC_DBE_VOL_TOTAL", 0, (1, 2))]),
    *(
        fires(memory.UNCORRECTED_ECC, f"{story} after a reset", [field("ECC_DBE_VOL_TOTAL", *steps)], GPU_1, at=30)
        for story, steps in {
            "the same count": (1, (15, 0), (25, 1)),
            "a lower count, with no 0 between,": (3, (20, None), (25, 1)),
        }.items()
    ),
    *both(memory.REMAP_FAILURE, "ROW_REMAP_FAILURE", 0, 1),
    fires(memory.REMAP_FAILURE, "4.9", [new_field("ROW_REMAP_FAILED", 1)], GPU_1),
    *both(memory.REMAPPED_ROWS, "UNCORRECTABLE_REMAPPED_ROWS", 511, 512),
    *both(memory.RESET_PENDING, "ROW_REMAP_PENDING", 0, 1),
    *both(memory.RESET_PENDING, "RETIRED_PENDING", 0, 1),
    *both(memory.SRAM_THRESHOLD, "THRESHOLD_SRM", 0, 1),
    fires(memory.RETIRED_PAGES, "63 in all", [PAGES[0], field("RETIRED_SBE", 59, (15, 60))], GPU_1, says="63 pages"),
    quiet(memory.RETIRED_PAGES, "62 in all", PAGES),
    fires(
        memory.RETIRED_PAGES,
        "two more within a week",
        [field("RETIRED_DBE", 16, (5000, 18)), field("SM_CLOCK", (10_080, 1400))],
        GPU_1,
        at=10_120,
        every=20,
    ),
]

REPLAYS = field("PCIE_REPLAY_COUNTER", per_minute(20))
CHURNING = [
    field("NVLINK_ERROR_DL_CRC", (m, per_minute(6600)), (m + 3, None), exported_pod=f"p{m}") for m in range(0, 48, 3)
]
FABRIC = [
    (fabric.MANAGER_NOT_READY, "FABRIC_MANAGER_STATUS", (1, 2, 4)),
    (fabric.UNHEALTHY, "FABRIC_HEALTH_SUMMARY", (2, 3)),
]
LINKS = [
    fires(links.NVLINK_FAILING, "a new pod every 3 minutes", CHURNING, GPU_1, says="110/s"),
    *both(links.NVLINK_FAILING, "NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL", per_minute(99 * 60), per_minute(101 * 60)),
    fires(
        links.NVLINK_FAILING,
        "Hopper under 4.9",
        [new_field("NVLINK_CRC_ERROR_TOTAL", per_minute(9000))],
        GPU_1,
        says="150/s",
    ),
    *both(links.NVLINK_CRC, "NVLINK_CRC_DATA_ERROR_COUNT_TOTAL", 40, per_minute(3)),
    quiet(links.NVLINK_CRC, "one burst", [field("NVLINK_ERROR_DL_CRC", 0, (15, 50))]),
    *both(links.NVLINK_RETRIES, "NVLINK_REPLAY_ERROR_COUNT_TOTAL", 7, 8, at=20),
    Case(
        links.NVLINK_RETRIES,
        "a starting exporter reports 0 before the old count",
        [field("NVLINK_REPLAY_ERROR_COUNT_TOTAL", 7, (30, 0), (31, 7))],
        {minute: [] for minute in (31, 40, 45, 46, 50)},
    ),
    fires(links.NVLINK_RETRIES, "Blackwell", [field("NVLINK_COUNT_LINK_RECOVERY_EVENTS", 0, (40, 1))], GPU_1),
    *both(links.NVLINK_RECOVERY_FAILED, "NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS", 2, 3, at=20),
    *both(xids.RECOVERY_REQUESTED, "GET_GPU_RECOVERY_ACTION", 0, 2, says="reboot node"),
    *(
        fires(alert, f"state {state}", [field(name, state, gpu=n) for n in range(4)], {"node": "n1"}, says="4 of")
        for alert, name, states in FABRIC
        for state in states
    ),
    *(
        quiet(alert, "every other state", [field(name, n, gpu=n) for n in range(last + 1) if n not in states])
        for (alert, name, states), last in zip(FABRIC, (6, 3), strict=True)
    ),
    quiet(
        links.PCIE_REPLAYS,
        "a restarted exporter reports 0 before the old count",
        [field("PCIE_REPLAY_COUNTER", 90_000, (20, None), (24, 0), (25, 90_000))],
    ),
    *both(links.PCIE_REPLAYS, "PCIE_REPLAY_COUNTER", per_minute(30), per_minute(32), says="32/min"),
    fires(links.PCIE_REPLAYS, "20 a minute on Gen4", [REPLAYS, field("PCIE_MAX_LINK_GEN", 4)], GPU_1),
    fires(
        links.PCIE_REPLAYS,
        "9 a minute on Gen3",
        [field("PCIE_REPLAY_COUNTER", per_minute(9)), field("PCIE_MAX_LINK_GEN", 3)],
        GPU_1,
    ),
    quiet(links.PCIE_REPLAYS, "20 a minute on Gen5", [REPLAYS, field("PCIE_MAX_LINK_GEN", 5)]),
]

BY_MODEL = Site(alerts={"GPUTemperatureHigh": AlertSettings(threshold=80, models={'T4 (rev. "2")': 90, "A10": 70})})
MODELS = [
    field("GPU_TEMP", 75, gpu=0, modelName="A10"),
    field("GPU_TEMP", 75, gpu=1, modelName="A100"),
    field("GPU_TEMP", 89, gpu=2, modelName='T4 (rev. "2")'),
    field("GPU_TEMP", 81, gpu=3),
]
OWN_LABELS = replace(only("dcgm", node_label="kubernetes_node"), cluster_label="site", keep_labels=("rack",))
JOBS = ((0, 40), (20, 90), (40, 40))
THERMAL = [
    fires(thermal.TEMPERATURE, "every fifth scrape fails", [field("GPU_TEMP", lambda m: 95 if m % 5 else None)], GPU_1),
    *both(thermal.TEMPERATURE, "GPU_TEMP", 85, 86, says="86 °C, above 85 °C"),
    Case(
        thermal.TEMPERATURE,
        "a new job heats it, and the next lets it cool",
        [field("GPU_TEMP", (start, heat), (start + 20, None), exported_pod=f"p{start}") for start, heat in JOBS],
        {29: [], 30: [GPU_1], 40: []},
    ),
    quiet(thermal.TEMPERATURE, "one glitch", [field("GPU_TEMP", 60, (15, 82_505), (16, 60))]),
    fires(
        thermal.TEMPERATURE,
        "by model",
        MODELS,
        [{"device": "0"}, {"device": "3"}],
        site=BY_MODEL,
        says="75 °C, above 70 °C",
    ),
    fires(
        thermal.TEMPERATURE,
        "the site's own labels",
        [field("GPU_TEMP", 90, kubernetes_node="k1", site="east", rack="r7")],
        {"node": "k1", "site": "east", "cluster": "east", "rack": "r7", "pod": ""},
        site=OWN_LABELS,
    ),
    *both(thermal.MEMORY_TEMPERATURE, "MEMORY_TEMP", 95, 96),
    *(
        fires(thermal.THROTTLED, f"bit {bit}", [field("CLOCKS_EVENT_REASONS", bit + 4)], GPU_1)
        for bit in (8, 32, 64, 128)
    ),
    fires(
        thermal.THROTTLED,
        "a thermal slowdown that lifts every fourth minute",
        [field("CLOCKS_EVENT_REASONS", lambda minute: 32 if minute % 4 else 4)],
        GPU_1,
    ),
    Case(
        thermal.THROTTLED,
        "three minutes of slowdown",
        [field("CLOCKS_EVENT_REASONS", 4, (15, 32), (18, 4))],
        {minute: [] for minute in range(15, 30)},
    ),
    quiet(thermal.THROTTLED, "every harmless bit", [field("CLOCK_THROTTLE_REASONS", 1 + 2 + 4 + 16 + 256)]),
    fires(
        thermal.THROTTLED,
        "4.9 counts samples",
        [new_field("DCGM_EXP_CLOCK_EVENTS_COUNT", 10, clock_event="hw_thermal")],
        GPU_1,
    ),
    quiet(
        thermal.THROTTLED,
        "4.9 at the power cap",
        [new_field("DCGM_EXP_CLOCK_EVENTS_COUNT", 10, clock_event="power_cap")],
    ),
]


def with_clocks(case):
    """A real exporter serves a clock beside each of these fields, which is how its GPUs are known."""
    if any("SM_CLOCK" in each.selector for each in case.series):
        return case
    fields = (each for each in case.series if each.selector.startswith("DCGM_"))
    clocks = (replace(each, selector=re.sub(r"^\w+", "DCGM_FI_DEV_SM_CLOCK", each.selector)) for each in fields)
    return replace(case, series=[*case.series, *{clock.selector: clock for clock in clocks}.values()])


CASES = [with_clocks(case) for case in (*XIDS, *AVAILABILITY, *MEMORY, *LINKS, *THERMAL)]
