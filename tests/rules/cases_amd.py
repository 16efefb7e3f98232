from dashgen.rules.amd import availability, errors, thermal
from tests.catalogs.amd_series import TARGET, gpu_labels
from tests.support.alert_cases import Case, fires, quiet, series

GPU_1 = {"node": "n1", "device": "1"}
SIZE = 196_592
TICKS = "gpu_violation_current_accumulated_counter"
NEW_POD = {"instance": "10.0.0.2:5000", "pod": "exporter-2"}


def metric(name, *steps, gpu=1, prefix="amd_", **labels):
    return series(prefix + name, gpu_labels(gpu, **labels), *steps)


def present(*steps, **labels):
    return metric("gpu_total_vram", *(steps or (SIZE,)), **labels)


def up(*steps, **labels):
    return series("up", {**TARGET, **labels}, *steps)


def until(minute, value=SIZE):
    return value, (minute, None)


def flaky(value):
    return lambda minute: None if minute % 3 == 0 else value(minute) if callable(value) else value


def in_halves(gpu, serial, *steps):
    return [present(*steps, gpu=gpu + half, serial=serial, partition=half, mode="dpx") for half in (0, 1)]


def always(first, last, labels=GPU_1):
    return {minute: [labels] for minute in range(first, last)}


def disturbed(alert, readings, first=42, **more):
    """A lasting fault from minute 15, under each kind of trouble with its scrapes. `readings` are by metric name."""
    readings = {"gpu_total_vram": lambda minute: SIZE, **readings}

    def served(*steps, **labels):
        """Each step is the minute from which the exporter answers or not, and a function of the reading."""
        return [
            metric(name, *((start, how and how(value)) for start, how in steps), **labels)
            for name, value in readings.items()
        ]

    def plain(value):
        return value

    stories = {
        "one scrape in three fails": served((0, flaky)),
        "a gap of 8 minutes": served((0, plain), (45, None), (53, plain)),
        "a restart of 5 minutes that drops the prefix": [
            *served((0, plain), (45, None)),
            *served((50, plain), prefix="", **NEW_POD),
        ],
    }
    return [Case(alert, story, inputs, always(first, 66), **more) for story, inputs in stories.items()]


NODE = [present(gpu=0), present()]
LOST, ALL_LOST, DOWN = availability.GPU_LOST, availability.ALL_GPUS_LOST, availability.EXPORTER_DOWN
REPARTITIONED = [
    *(present(*until(20), (50, SIZE), gpu=gpu) for gpu in (0, 1)),
    *(each for gpu in (0, 1) for each in in_halves(2 * gpu, f"SN1{gpu}", (20, SIZE), (50, None))),
]

AVAILABILITY = [
    Case(LOST, "one of two", [present(gpu=0), present(*until(15), (60, SIZE))], {14: [], 30: [GPU_1], 62: []}),
    Case(
        LOST,
        "a reboot gives its index to its neighbour",
        [
            present(*until(40), (44, SIZE), gpu=0),
            present(*until(15)),
            present(*until(40), gpu=2),
            present((44, SIZE), gpu=1, serial="SN12"),
        ],
        always(30, 70, {**GPU_1, "identity": "SN11"}),
    ),
    fires(
        LOST,
        "a partitioned GPU is one alert",
        [*in_halves(0, "SN10"), *in_halves(2, "SN11", *until(15))],
        {"device": "2"},
    ),
    fires(
        LOST,
        "a virtual machine has no serial numbers",
        [present(gpu=0, serial="", partition="NA"), present(*until(15), serial="", partition="NA")],
        GPU_1,
    ),
    fires(
        LOST,
        "one die of an MI250",
        [present(gpu=0, serial="SN1", mode="none"), present(*until(15), serial="SN1", mode="none")],
        GPU_1,
    ),
    Case(
        LOST,
        "it is replaced",
        [present(gpu=0), present(*until(15)), present((40, SIZE), serial="SN99")],
        {39: [GPU_1], 42: []},
    ),
    quiet(LOST, "the GPUs are partitioned, and made whole again", REPARTITIONED, until=80),
    quiet(
        LOST,
        "a smaller machine takes the name",
        [*(present(*until(15), gpu=gpu) for gpu in (0, 1)), present((20, SIZE), gpu=0, serial="SN99")],
    ),
    quiet(LOST, "failed scrapes", [present(flaky(SIZE), gpu=gpu) for gpu in (0, 1)]),
    fires(ALL_LOST, "the agent fails", [up(1), present(*until(15))], {"node": "n1", "device": ""}),
    quiet(
        ALL_LOST,
        "other software has the same bare name",
        [up(1), series("gpu_total_vram", {**TARGET, "gpu": "0"}, *until(15))],
    ),
    fires(DOWN, "it stops answering", [up(1, (15, 0)), present(*until(15))], {"instance": TARGET["instance"]}),
    quiet(
        DOWN,
        "a restart",
        [up(*until(15, 1)), present(*until(15)), up((15, 0), (20, 1), **NEW_POD), present((20, SIZE), **NEW_POD)],
    ),
    quiet(
        DOWN,
        "other software takes the address, and is down",
        [up(*until(15, 1)), present(*until(15)), up((16, 0), pod="web", namespace="shop")],
    ),
    fires(
        availability.EXPORTER_FROZEN,
        "energy stands still",
        [metric("gpu_energy_consumed", lambda minute: min(minute, 15) * 1e10)],
        {"node": "n1"},
    ),
    quiet(availability.EXPORTER_FROZEN, "1.3 reads 0 for no reading", [metric("gpu_energy_consumed", 0)]),
    fires(availability.HELPERS_MISSING, "only the alerts are loaded", NODE, {}, helpers=False),
    quiet(availability.HELPERS_MISSING, "all is loaded", NODE),
    fires(
        availability.ALLOCATED_BUT_IDLE,
        "a pod does nothing",
        [up(1), present(holder="notebook"), metric("gpu_gfx_activity", 0, holder="notebook")],
        {**GPU_1, "namespace": "team", "pod": "notebook"},
    ),
    quiet(availability.ALLOCATED_BUT_IDLE, "a free GPU", [up(1), present(), metric("gpu_gfx_activity", 0)]),
    quiet(
        availability.ALLOCATED_BUT_IDLE,
        "a partition has no reading of its own, and reads 0 on 1.3",
        [
            metric(name, value, gpu=half, serial="SN1", partition=half, mode="dpx", holder=f"serve-{half}")
            for half in (0, 1)
            for name, value in (("gpu_total_vram", SIZE), ("gpu_gfx_activity", 0))
        ],
    ),
]

UNCORRECTED = "gpu_ecc_uncorrect_total"
ERRORS = [
    Case(
        errors.UNCORRECTED_ECC,
        "the error ends its pod, so the count is in a new series",
        [*NODE, metric(UNCORRECTED, *until(20, 0), holder="train"), metric(UNCORRECTED, (20, 1))],
        {19: [], 20: [GPU_1], 33: [GPU_1], 36: []},
        says="That makes 1",
    ),
    Case(
        errors.UNCORRECTED_ECC,
        "failed scrapes do not interrupt it",
        [present(flaky(SIZE)), metric(UNCORRECTED, flaky(lambda minute: int(minute >= 20)))],
        always(20, 33),
    ),
    quiet(
        errors.UNCORRECTED_ECC,
        "an old count, through a restart",
        [*NODE, metric(UNCORRECTED, *until(15, 2)), metric(UNCORRECTED, (20, 0), (21, 2), prefix="", **NEW_POD)],
    ),
    quiet(
        errors.UNCORRECTED_ECC,
        "a GPU with an old count takes over the index",
        [
            *(present(*until(20)), metric(UNCORRECTED, *until(20, 0))),
            *(present((22, SIZE), serial="SN99"), metric(UNCORRECTED, (22, 3), serial="SN99")),
        ],
    ),
    fires(errors.DEFERRED_ECC, "a new one", [*NODE, metric("gpu_ecc_deferred_total", 0, (35, 1))], GPU_1),
    quiet(errors.DEFERRED_ECC, "an old one", [*NODE, metric("gpu_ecc_deferred_total", 1)]),
    *disturbed(errors.CORRECTED_ECC, {"gpu_ecc_correct_total": lambda minute: 1 + 4 * max(minute - 15, 0)}),
    quiet(errors.CORRECTED_ECC, "one burst", [*NODE, metric("gpu_ecc_correct_total", 2, (15, 900))]),
    *disturbed(errors.UNHEALTHY, {"gpu_health": lambda minute: int(minute < 15)}),
    Case(errors.UNHEALTHY, "it recovers", [*NODE, metric("gpu_health", 1, (15, 0), (40, 1))], {39: [GPU_1], 41: []}),
    fires(
        errors.UNHEALTHY,
        "a later partition goes by its GPU's index",
        [
            *(*in_halves(0, "SN10"), *in_halves(2, "SN11")),
            *(
                metric("gpu_health", 1 - half, gpu=2 + half, serial="SN11", partition=half, mode="dpx")
                for half in (0, 1)
            ),
        ],
        {"device": "2"},
    ),
    quiet(errors.UNHEALTHY, "healthy", [*NODE, metric("gpu_health", 1)]),
    quiet(errors.UNHEALTHY, "another exporter's name", [*NODE, series("gpu_health", {"gpu": "1"}, 0)]),
]


def throttled(share, start=15):
    return lambda minute: 60_000 * share * max(minute - start, 0)


def cause(name, share):
    return [*NODE, metric(TICKS, throttled(1, 0)), metric(f"gpu_violation_{name}_accumulated", throttled(share))]


THERMAL = [
    *disturbed(thermal.TEMPERATURE, {"gpu_junction_temperature": lambda m: 70 if m < 15 else 100}, says="100 °C"),
    quiet(thermal.TEMPERATURE, "at the limit", [*NODE, metric("gpu_junction_temperature", 95)]),
    fires(thermal.MEMORY_TEMPERATURE, "at the slowdown", [*NODE, metric("gpu_memory_temperature", 95)], GPU_1),
    quiet(thermal.MEMORY_TEMPERATURE, "just below", [*NODE, metric("gpu_memory_temperature", 94)]),
    *(
        fires(thermal.THROTTLED, name, cause(name, 0.3), GPU_1, says="30%")
        for name in (
            *("socket_thermal_residency", "vr_thermal_residency", "processor_hot_residency", "hbm_thermal_residency"),
            *("soc_thermal_residency", "vr_thermal_tracking", "proc_hot_residency"),
        )
    ),
    *disturbed(
        thermal.THROTTLED, {TICKS: throttled(1, 0), "gpu_violation_hbm_thermal_residency_accumulated": throttled(0.3)}
    ),
    fires(
        thermal.THROTTLED,
        "a new process starts new series every three minutes",
        [
            present(),
            *(
                metric(name, (start, throttled(share, 0)), (start + 3, None), kfd_process_id=str(start))
                for start in range(0, 48, 3)
                for name, share in ((TICKS, 1), ("gpu_violation_vr_thermal_residency_accumulated", 0.4))
            ),
        ],
        GPU_1,
        says="40%",
    ),
    quiet(thermal.THROTTLED, "a fifth of the time", cause("socket_thermal_residency", 0.2)),
    quiet(thermal.THROTTLED, "always at the power limit", cause("ppt_residency", 1)),
]

CASES = [*AVAILABILITY, *ERRORS, *THERMAL]
