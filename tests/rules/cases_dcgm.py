from dataclasses import replace

from dashgen.dsl.site import AlertSettings, Matcher, Site
from dashgen.rules.dcgm import availability, links, memory, thermal, xids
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
XIDS = [
    Case(
        xids.XID_FATAL,
        "a plain gauge fires once and resolves",
        [CLOCK, field("XID_ERRORS", 0, (40, 79))],
        {39: [], 41: [FATAL_79], 69: [FATAL_79], 71: [], 120: []},
        says="fallen off the bus",
    ),
    Case(
        xids.XID_FATAL,
        "4.9 has no series before",
        [new_field("SM_CLOCK_HERTZ", 1e9), new_field("XID_ERROR", (40, 79), err_code="79")],
        {39: [], 41: [FATAL_79], 71: []},
    ),
    Case(
        xids.XID_FATAL,
        "a higher harmless code follows on a plain gauge",
        [CLOCK, field("XID_ERRORS", 0, (40, 48), (41, 63))],
        {60: [{"xid": "48"}], 75: []},
    ),
    Case(
        xids.XID_FATAL,
        "a harmless code follows as a new series",
        [CLOCK, field("XID_ERRORS", (40, 79), (41, None), err_code="79"), field("XID_ERRORS", (41, 45), err_code="45")],
        {60: [FATAL_79], 75: []},
    ),
    Case(
        xids.XID_FATAL,
        "a gap in scraping does not page again",
        [field("SM_CLOCK", 1400, (50, None), (70, 1400)), field("XID_ERRORS", 79, (50, None), (70, 79))],
        {45: [], 71: [], 85: [], 99: [], 10: [FATAL_79]},
    ),
    Case(
        xids.XID_FATAL,
        "a new pod does not page again",
        [CLOCK, field("XID_ERRORS", 79, (50, None), exported_pod="a"), field("XID_ERRORS", (50, 79), exported_pod="b")],
        {10: [FATAL_79], 55: []},
    ),
    Case(
        xids.XID_FATAL,
        "the same code after a reboot pages again",
        [CLOCK, field("XID_ERRORS", 79, (35, None), (80, 79), err_code="79")],
        {70: [], 82: [FATAL_79]},
    ),
    *(
        Case(
            xids.XID_FATAL,
            f"the same code soon after a reboot pages at once, {name}",
            [field("SM_CLOCK", 1400, (50, None), (55, 1400)), gauge],
            {45: [], 59: [], 61: [FATAL_79], 75: [FATAL_79], 95: []},
        )
        for name, gauge in {
            "coded": field("XID_ERRORS", 79, (50, None), (60, 79), err_code="79"),
            "plain": field("XID_ERRORS", 79, (50, None), (55, 0), (60, 79)),
        }.items()
    ),
    Case(
        xids.XID_FATAL,
        "an upgrade that adds err_code does not page again",
        [CLOCK, field("XID_ERRORS", 79, (50, None)), field("XID_ERRORS", (50, 79), err_code="79")],
        {10: [FATAL_79], 51: [], 65: [], 79: [], 81: []},
    ),
    Case(
        xids.XID_FATAL,
        "an old code on one of several MIG instances does not page again",
        [
            *(field("SM_CLOCK", 1400, GPU_I_ID=str(n)) for n in range(3)),
            field("XID_ERRORS", 79, err_code="79", GPU_I_ID="1"),
        ],
        {10: [FATAL_79], 45: [], 90: []},
    ),
    Case(
        xids.XID_FATAL,
        "the exporter's window count sees a repeat",
        [CLOCK, field("XID_ERRORS", 79), field("DCGM_EXP_XID_ERRORS_COUNT", (60, 1), (65, None), xid="79")],
        {55: [], 70: [FATAL_79], 95: []},
    ),
    Case(
        xids.XID_FATAL,
        "the exporter's total sees a repeat",
        [CLOCK, field("DCGM_EXP_XID_ERRORS_TOTAL", 1, (60, 2), xid="79")],
        {55: [], 70: [FATAL_79], 95: []},
    ),
    fires(
        xids.XID_FATAL,
        "four MIG instances are one alert",
        [field("XID_ERRORS", 0, (30, 79), GPU_I_ID=str(n)) for n in range(4)],
        FATAL_79,
    ),
    quiet(xids.XID_FATAL, "a page fault", [CLOCK, field("XID_ERRORS", 0, (15, 31))]),
    fires(xids.XID_ERROR, "a contained error", [CLOCK, field("XID_ERRORS", 0, (30, 94))], {**GPU_1, "xid": "94"}),
    fires(
        xids.XID_ERROR,
        "an unlisted code",
        [CLOCK, field("XID_ERRORS", 0, (30, 199))],
        {"xid": "199"},
        says="not catalogued",
    ),
    quiet(xids.XID_ERROR, "fatal and application codes", [CLOCK, field("XID_ERRORS", 0, (15, 31), (20, 79))]),
    Case(
        xids.XID_APPLICATION,
        "a page fault",
        [field("XID_ERRORS", 0, (30, 31))],
        {45: [{**GPU_1, "xid": "31", "severity": "info"}], 65: []},
    ),
    quiet(xids.XID_APPLICATION, "a fatal code", [field("XID_ERRORS", 0, (30, 79))]),
]

GONE = field("SM_CLOCK", 1400, (20, None))
PEER = field("SM_CLOCK", 1400, gpu=0)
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
        availability.GPU_LOST, "for over six hours", [up(1), PEER, GONE], {19: [], 30: [GPU_1], 400: [GPU_1], 445: []}
    ),
    fires(availability.GPU_LOST, "all at once", [up(1), GONE], GPU_1),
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
        "once, for over six hours",
        [up(1, (20, 0)), GONE, field("SM_CLOCK", 1400, (20, None), gpu=0)],
        {45: [{"instance": TARGET["instance"], "node": "n1"}], 400: [{}]},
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
        [field("RETIRED_DBE", 16, (5000, 18)), field("RETIRED_SBE", 0)],
        GPU_1,
        at=10_100,
    ),
]

REPLAYS = field("PCIE_REPLAY_COUNTER", per_minute(20))
CHURNING = [
    field("NVLINK_ERROR_DL_CRC", (m, per_minute(6600)), (m + 3, None), exported_pod=f"p{m}") for m in range(0, 48, 3)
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
THERMAL = [
    fires(thermal.TEMPERATURE, "every fifth scrape fails", [field("GPU_TEMP", lambda m: 95 if m % 5 else None)], GPU_1),
    *both(thermal.TEMPERATURE, "GPU_TEMP", 85, 86, says="86 °C, above 85 °C"),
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

CASES = [*XIDS, *AVAILABILITY, *MEMORY, *LINKS, *THERMAL]
