"""The joins of kube-state-metrics with each vendor's exporter, which is on the host network here."""

from dashgen.dsl.site import Site
from dashgen.rules.fleet.scheduling import NOT_CORDONED, UNSEEN
from tests.catalogs.kubernetes_series import StateMetrics
from tests.catalogs.vendor_series import RESOURCES, exporter
from tests.rules.disturbed import ONSET, between, stays_quiet, survives
from tests.rules.stored_inputs import always, step
from tests.support.alert_cases import fires, quiet

K = StateMetrics()
A1 = {"node": "a", "device": "1"}


def _vendor(name):
    def node(called="a", address="10.0.0.1", **more):
        return K.node(called, 2, resource=RESOURCES[name], address=address, **more)

    offered, unseen = NOT_CORDONED[name], UNSEEN[name]
    healthy = K.up() + exporter(name, "a", "10.0.0.1")
    broken = K.up() + exporter(name, "a", "10.0.0.1", step(ONSET, 0, 1))
    known_as = next(labels["instance"] for _, labels, _ in broken[1:]) if name in ("neuron", "ascend") else "a"
    own = {"alertstate": "firing", "catalog": name, "severity": "critical", "node": known_as, "device": "1"}
    paged = between(ONSET, None, [("ALERTS", own, 1)])
    yield fires(offered, "a fault", always(broken, paged, node()), A1)
    racked = [(metric, labels | {"rack": "r1"}, value) for metric, labels, value in broken]
    site = Site(keep_labels=("rack",))
    yield fires(offered, "a kept label", always(racked, paged, node()), A1 | {"rack": "r1"}, site=site)
    yield quiet(offered, "an old count, which has no alert", always(broken, node()))
    yield quiet(offered, "healthy", always(healthy, node()))
    yield quiet(offered, "cordoned", always(broken, paged, node(cordoned=step(ONSET + 10, 0, 1))))
    yield quiet(offered, "the plugin has withdrawn it", always(broken, paged, node(allocatable=step(ONSET, 2, 1))))

    on_b = node("b", "10.0.0.2") + between(ONSET, None, K.pod("x", "b", 2, resource=RESOURCES[name]))
    yield fires(unseen, "no exporter on b", always(healthy, node(), on_b), {"node": "b"}, says="hold 2")
    seen = healthy + node() + on_b + exporter(name, "b", "10.0.0.2")
    yield quiet(unseen, "both are seen", always(seen))
    yield quiet(unseen, "the site does not run the exporter", always(K.up(), on_b))
    if name == "dcgm":
        yield from survives(offered, "a fault", broken + node(), A1, paged)
        lost = [each for each in healthy if each[1].get("gpu") == "1"]
        left = [each for each in healthy if each not in lost]
        yield fires(offered, "a lost device", always(left, between(0, ONSET, lost), node()), A1)
        cpu = K.node("a", resource="cpu", address="10.0.0.9")[:2]
        reused = K.up() + between(0, ONSET + 2, broken[1:], node()[:2]) + node()[2:] + between(ONSET + 4, None, cpu)
        yield quiet(offered, "the node's name is used again", always(reused, between(0, ONSET + 17, paged)))
        yield from survives(unseen, "no exporter on b", healthy + node() + on_b, {"node": "b"})
        yield from stays_quiet(unseen, "both are seen", seen)
        dead = [(n, labels, step(ONSET, 1, 0 if n == "up" else None)) for n, labels, _ in exporter(name, "b", "h")]
        yield quiet(unseen, "a dead exporter has its own alert", always(healthy, node(), on_b, dead))


CASES = [case for name in NOT_CORDONED for case in _vendor(name)]
