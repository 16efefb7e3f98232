"""HAMi's alerts under failed scrapes, gaps, restarts and reused names."""

from dashgen.rules.fleet.sharing import HAMI_UNUSED
from dashgen.rules.hami import availability as gone
from dashgen.rules.hami import capacity
from tests.catalogs.hami_series import CURRENT as H
from tests.catalogs.hami_series import GIB, LEGACY, MONITOR, SCHEDULER, uuid
from tests.rules.disturbed import ONSET, between, stays_quiet, survives
from tests.rules.stored_inputs import always, step
from tests.support.alert_cases import Case, quiet

S1, S2, M1 = "s1:9395", "s2:9395", "a:9394"
DIES = step(ONSET, 1, 0)
SCHEDULER_UP, MONITOR_UP = H.up(SCHEDULER, S1), H.up(MONITOR, M1)
UP = SCHEDULER_UP + MONITOR_UP
LISTED, MEASURED = H.listed("a", 0), H.measured("a", 0)
HEALTHY = UP + LISTED + MEASURED
A1 = {"node": "a", "device": "1"}


def before(*groups):
    return between(0, ONSET, *groups)


def after(*groups):
    return between(ONSET, None, *groups)


def _availability():
    dead = before(LISTED) + H.up(SCHEDULER, S1, DIES) + MONITOR_UP + MEASURED
    yield from survives(gone.SCHEDULER_DOWN, "dead", dead, {"instance": S1})
    replaced = before(LISTED, SCHEDULER_UP) + after(H.up(SCHEDULER, S2, 0)) + MONITOR_UP + MEASURED
    yield from survives(gone.SCHEDULER_DOWN, "its successor never starts", replaced, {"instance": S1})
    yield from stays_quiet(gone.EXPORTER_DOWN, "the only scheduler is one alert", replaced)
    replica = dead + H.listed("a", 0, replica=S2) + H.up(SCHEDULER, S2)
    yield from survives(gone.EXPORTER_DOWN, "a replica", replica, {"instance": S1})
    monitor = before(MEASURED) + H.up(MONITOR, M1, DIES) + SCHEDULER_UP + LISTED
    yield from survives(gone.EXPORTER_DOWN, "a monitor", monitor, {"instance": M1})
    yield from stays_quiet(gone.USAGE_MISSING, "a dead monitor is one alert", monitor)
    for h in (H, LEGACY):
        dropped = UP + before(h.listed("a", 0)) + h.listed("b", 0) + h.measured("a", 0)
        yield from survives(gone.NODE_UNREGISTERED, h.name, dropped, {"node": "a"})
    yield from survives(gone.DEVICE_LOST, "lost", HEALTHY + before(H.listed("a", 1), H.measured("a", 1)), A1)
    unmeasured = HEALTHY + H.listed("a", 1) + before(H.measured("a", 1))
    yield from survives(gone.USAGE_MISSING, "one GPU", unmeasured, {"node": "a"})
    for alert in (gone.SCHEDULER_DOWN, gone.EXPORTER_DOWN, gone.MONITOR_EMPTY, gone.NODE_UNREGISTERED):
        yield from stays_quiet(alert, "healthy", HEALTHY)
    for alert in (gone.DEVICE_LOST, gone.USAGE_MISSING):
        yield from stays_quiet(alert, "healthy", HEALTHY)


def _reused_names():
    old = before(LISTED, MEASURED, H.listed("a", 1), H.measured("a", 1))
    new = between(ONSET + 5, None, H.listed("a", 0, uuid=uuid("other", 0)))
    for alert in (gone.DEVICE_LOST, gone.USAGE_MISSING, gone.NODE_UNREGISTERED):
        series = old + new + SCHEDULER_UP + before(MONITOR_UP) + H.listed("b", 0)
        yield quiet(alert, "a smaller machine takes the node's name", always(series))
    web = [("up", {"job": "web", "instance": M1, "pod": "web-0"}, 0)]
    series = SCHEDULER_UP + H.listed("b", 0) + before(MONITOR_UP, LISTED, MEASURED) + after(web)
    yield quiet(gone.EXPORTER_DOWN, "other software takes a monitor's address", always(series))
    killed = HEALTHY + between(ONSET, ONSET + 3, H.container("a", 0, "team/p", 99, 100))
    yield quiet(capacity.NEAR_MEMORY_CAP, "a pod that ended at its cap", always(killed))


def _capacity():
    full = UP + MEASURED + H.listed("a", 0, promised=step(ONSET, 0, 24 * GIB), cores=step(ONSET, 0, 100))
    for alert in (capacity.MEMORY_FULL, capacity.CORES_FULL):
        yield from survives(alert, "full", full, {"model": "NVIDIA A30"})
    for alert, used in ((capacity.QUOTA_NEARLY_FULL, 95), (capacity.QUOTA_EXCEEDED, 101)):
        yield from survives(alert, "a quota", HEALTHY + H.quota(step(ONSET, 0, used), 100), {"namespace": "team"})
    container = HEALTHY + after(H.container("a", 0, "team/p", 99, 100, idle=3 * 3600))
    for alert in (capacity.NEAR_MEMORY_CAP, capacity.HELD_BUT_IDLE):
        yield from survives(alert, "a container", container, {"pod": "p", "node": "a"})
        ends = HEALTHY + between(0, 30, H.container("a", 0, "team/p", 99, 100, idle=3 * 3600))
        yield Case(alert, "ends with the pod", always(ends), {29: [{"pod": "p"}], 33: []})
    dcgm = {"job": "dcgm", "instance": "a:9400", "pod": "dcgm-a"}
    used = [("up", dcgm, 1), ("DCGM_FI_DEV_FB_USED", dcgm | {"UUID": uuid("a", 1)}, 100)]
    unused = SCHEDULER_UP + used + H.listed("a", 1, promised=step(ONSET, 0, 8 * GIB))
    yield from survives(HAMI_UNUSED, "unused", unused, A1)


CASES = [*_availability(), *_reused_names(), *_capacity()]
