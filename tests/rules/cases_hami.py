from dataclasses import replace

from dashgen.dsl.site import AlertSettings, Matcher, Site
from dashgen.rules.hami import availability, capacity
from tests.catalogs.hami_series import BOTH, CURRENT, GIB, INSTALLS, LEGACY, MONITOR, SCHEDULER
from tests.rules.stored_inputs import always, during, step
from tests.support.alert_cases import Case, fires, quiet
from tests.support.site import only

NAMES = (CURRENT, LEGACY)
DIES = step(10, 1, 0)
LONG = 375  # over six hours after the fault
H = CURRENT
S1, S2, M1 = "s1:9395", "s2:9395", "a:9394"
NAMED_JOBS = only("hami", selector=(Matcher("job", "=~", "hami-.*"),))


def scheduler_dies(h):
    return during(0, 10, h.listed("a", 0)) + always(h.up(SCHEDULER, S1, DIES), h.measured("a", 0), h.up(MONITOR, M1))


def monitor_dies(h):
    return during(0, 10, h.measured("a", 0)) + always(h.up(MONITOR, M1, DIES), h.listed("a", 0), h.up(SCHEDULER, S1))


def build(job, address):
    return [("hami_build_info", H.target(job, address), 1)]


def leads(address, value):
    return [("hami_scheduler_is_leader", H.target(SCHEDULER, address), value), *H.up(SCHEDULER, address)]


REPLICA_DIES = scheduler_dies(H) + always(H.listed("a", 0, replica=S2), H.up(SCHEDULER, S2))
OLD_POD = during(0, 10, H.listed("a", 0), H.up(SCHEDULER, S1))
EAST, WEST = replace(H, cluster="east"), replace(H, cluster="west")


def _scheduler_down(alert):
    for h in NAMES:
        yield Case(alert, h.name, scheduler_dies(h), {9: [], 30: [{"instance": S1}], LONG: [{"instance": S1}]})
    monitors = always(H.measured("a", 0), build(MONITOR, M1))
    yield fires(alert, "the target leaves discovery", OLD_POD + monitors, {"instance": S1})
    healthy = always(WEST.listed("b", 0), WEST.up(SCHEDULER, S1))
    yield fires(alert, "another cluster's does not vouch", scheduler_dies(EAST) + healthy, {"cluster": "east"})
    yield fires(alert, "no replica leads", always(leads(S1, 0), leads(S2, 0)), {})
    yield quiet(alert, "one replica leads", always(leads(S1, 0), leads(S2, 1)))
    yield quiet(alert, "another replica answers", REPLICA_DIES)
    yield quiet(alert, "a restart", OLD_POD + during(12, None, H.listed("a", 0, replica=S2), H.up(SCHEDULER, S2)))
    yield quiet(alert, "GPU nodes scale to zero", during(0, 10, H.listed("a", 0)) + always(H.up(SCHEDULER, S1)))
    yield quiet(alert, "a restart with no GPU nodes", OLD_POD + during(11, None, build(SCHEDULER, S2)))
    blind = always(build(MONITOR, "b:9394"))
    yield fires(alert, "a monitor that sees no GPU does not vouch", OLD_POD + monitors + blind, {"instance": S1})
    empty = during(11, None, build(SCHEDULER, S2), H.up(SCHEDULER, S2))
    yield fires(alert, "its successor lists none of the GPUs", OLD_POD + monitors + empty, {"instance": S1})
    yield quiet(alert, "a dead monitor", monitor_dies(H), site=NAMED_JOBS)


def _exporter_down(alert):
    yield Case(alert, "a monitor", monitor_dies(H), {30: [{"instance": M1, "node": "a"}], LONG: [{"instance": M1}]})
    yield fires(alert, "a monitor without a node label", monitor_dies(LEGACY), {"instance": M1, "node": ""})
    yield fires(alert, "once under both names", monitor_dies(BOTH), {"instance": M1}, site=NAMED_JOBS)
    yield fires(alert, "one replica of two", REPLICA_DIES, {"instance": S1})
    yield fires(alert, "never answered", always(H.up(MONITOR, M1, 0)), {"instance": M1}, site=NAMED_JOBS)
    yield quiet(alert, "the only scheduler has its own alert", scheduler_dies(H), site=NAMED_JOBS)
    yield quiet(alert, "other software", always(H.up("web", "w:80", 0), H.listed("a", 0)))


def both_up(h):
    return always(h.up(SCHEDULER, S1), h.up(MONITOR, M1))


BLIND = during(0, 10, H.measured("a", 0)) + always(H.listed("a", 0)) + both_up(H)
NEVER_STARTS = during(0, 10, H.measured("a", 0), H.up(MONITOR, M1)) + during(10, None, H.up(MONITOR, "a2:9394", 0))
NEVER_STARTS += always(H.listed("a", 0), H.up(SCHEDULER, S1))


def _monitor_empty(alert):
    yield fires(alert, "NVML fails", BLIND, {"instance": M1, "node": "a"})
    yield quiet(alert, "a dead monitor", monitor_dies(H))


def _helpers_missing(alert):
    yield fires(alert, "only the alerts are loaded", always(H.listed("a", 0)), {}, helpers=False)
    yield quiet(alert, "they are recorded", always(H.listed("a", 0)))


def _unregistered(alert):
    for h in (CURRENT, BOTH, LEGACY):
        series = during(0, 10, h.listed("a", 0)) + always(h.measured("a", 0), h.listed("b", 0)) + both_up(h)
        yield fires(alert, h.name, series, {"instance": "", "node": "a"}, says="1 GPUs")
    never = always(LEGACY.listed("b", 0), LEGACY.measured("a", 0), LEGACY.measured("a", 1))
    yield fires(alert, "never listed, before 2.10", never, {"node": M1}, says="2 GPUs")
    yield quiet(
        alert, "one GPU is kept back", always(H.listed("a", 0), H.measured("a", 0), H.measured("a", 1)) + both_up(H)
    )
    yield quiet(alert, "the scheduler is down", scheduler_dies(H))
    yield quiet(alert, "a monitor without HAMi's scheduler", always(H.measured("a", 0), H.up(MONITOR, M1)))


def _device_lost(alert):
    lost = [{"node": "a", "device": "1"}]
    for h in NAMES:
        series = during(0, 10, h.listed("a", 1)) + always(h.listed("a", 0)) + both_up(h)
        yield Case(alert, h.name, series, {25: lost, LONG: lost})
    node = during(0, 10, H.listed("a", 1), H.measured("a", 1)) + always(H.listed("b", 0), H.up(SCHEDULER, S1))
    yield quiet(alert, "losing all is the monitor's one alert", node + always(H.up(MONITOR, M1)))
    yield quiet(alert, "a node is removed", node + during(0, 10, H.up(MONITOR, M1)))
    reused = during(12, None, H.measured("b", 0, address=M1)) + always(H.up(MONITOR, M1))
    yield quiet(alert, "a removed node's address is used again", node + reused)
    swapped = during(0, 10, H.listed("a", 1)) + during(12, None, H.listed("a", 1, uuid="GPU-new"))
    yield quiet(alert, "a replacement", swapped + always(H.listed("a", 0)))
    upgrade = during(0, 10, LEGACY.listed("a", 0), LEGACY.listed("a", 1))
    yield quiet(alert, "an upgrade", upgrade + during(10, None, H.listed("a", 0), H.listed("a", 1)))
    yield quiet(alert, "the scheduler is down", scheduler_dies(H))


def _usage_missing(alert):
    for h in NAMES:
        scheduler = always(h.listed("a", 0), h.listed("a", 1), h.up(SCHEDULER, S1))
        partly = during(0, 10, h.measured("a", 0)) + always(h.measured("a", 1), h.up(MONITOR, M1))
        yield fires(alert, h.name, scheduler + partly, {"node": "a"}, says="1 GPUs")
        unscraped = during(0, 10, h.measured("a", 0), h.measured("a", 1), h.up(MONITOR, M1))
        yield fires(alert, f"no longer scraped, {h.name}", scheduler + unscraped, {"node": "a"}, says="2 GPUs")
    yield quiet(alert, "an empty monitor has its own alert", BLIND)
    yield quiet(alert, "so has a successor that never starts", NEVER_STARTS)
    yield quiet(alert, "a dead monitor has its own alert", monitor_dies(H))
    yield quiet(alert, "another vendor has no monitor", always(H.listed("a", 0, model="Ascend910B")) + both_up(H))


def _full(alert, field, full, nearly):
    a30 = {"model": "NVIDIA A30"}
    for h in (CURRENT, BOTH, LEGACY):
        devices = h.listed("a", 0, **{field: full}), h.listed("a", 1, **{field: nearly}), h.listed("b", 0, model="L4")
        yield fires(alert, h.name, always(*devices), a30, says="96")
    half = always(LEGACY.listed("a", 0, **{field: full}), LEGACY.listed("a", 1))
    yield quiet(alert, "one whole-card pod", half)
    site = Site(alerts={alert.name: AlertSettings(models={"NVIDIA A30": 0.4})})
    yield fires(alert, "a model's own threshold, where the series lack the model", half, a30, site=site)
    yield quiet(alert, "a limit of 0", always(H.listed("a", 0, limit=0, core_limit=0, **{field: 1})))


def _quotas(nearly, exceeded):
    team = {"namespace": "team", "quota_name": "nvidia.com/gpumem", "pod": ""}
    for h in (*INSTALLS[:2], replace(BOTH, name="2.10 with both sets of names", minor=10)):
        yield fires(nearly, h.name, always(h.quota(1000, 1000), h.quota(10, 100, "nvidia.com/gpucores")), team)
        yield fires(exceeded, h.name, always(h.quota(1001, 1000)), team)
    yield fires(exceeded, "a quota of 0", always(H.quota(1, 0)), team)
    yield quiet(nearly, "90%", always(H.quota(900, 1000)))
    yield quiet(nearly, "exceeded", always(H.quota(1001, 1000)))
    yield quiet(exceeded, "exactly full", always(H.quota(1000, 1000)))
    yield quiet(exceeded, "no quota is set", always(H.quota(1000, None)))


def _containers(near_cap, idle):
    place = {"namespace": "team", "pod": "p", "container": "main", "node": "a", "device": "1"}
    for h in INSTALLS:
        series = always(h.listed("a", 1), h.container("a", 1, "team/p", 96, 100, idle=3 * 3600))
        yield fires(near_cap, h.name, series, place, says="96")
        yield fires(idle, h.name, series, place, says="3h")
    yield fires(
        near_cap, "without a scheduler", always(H.measured("a", 1), H.container("a", 1, "team/p", 96, 100)), place
    )
    for alert, story, container in (
        (near_cap, "95%", H.container("a", 1, "team/p", 95, 100)),
        (near_cap, "a cap of 0", H.container("a", 1, "team/p", 96, 0)),
        (idle, "an hour's pause", H.container("a", 1, "team/p", GIB, GIB, idle=3600)),
        (idle, "no memory held", H.container("a", 1, "team/p", 0, GIB, idle=3 * 3600)),
    ):
        yield quiet(alert, story, always(H.listed("a", 1), container))


CASES = [
    *_scheduler_down(availability.SCHEDULER_DOWN),
    *_exporter_down(availability.EXPORTER_DOWN),
    fires(availability.EXPORTER_DOWN, "a successor never starts", NEVER_STARTS, {"instance": "a2:9394"}),
    *_monitor_empty(availability.MONITOR_EMPTY),
    *_helpers_missing(availability.HELPERS_MISSING),
    *_unregistered(availability.NODE_UNREGISTERED),
    *_device_lost(availability.DEVICE_LOST),
    *_usage_missing(availability.USAGE_MISSING),
    *_full(capacity.MEMORY_FULL, "promised", 24 * GIB, 0.92 * 24 * GIB),
    *_full(capacity.CORES_FULL, "cores", 100, 92),
    *_quotas(capacity.QUOTA_NEARLY_FULL, capacity.QUOTA_EXCEEDED),
    *_containers(capacity.NEAR_MEMORY_CAP, capacity.HELD_BUT_IDLE),
]
