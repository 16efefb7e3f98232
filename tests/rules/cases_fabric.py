from dashgen.rules.fabric import availability, links
from tests.catalogs.fabric_series import adapter, host, target
from tests.rules.disturbed import ONSET, between, stays_quiet, survives
from tests.rules.stored_inputs import always, during, step
from tests.support.alert_cases import Case, fires, quiet
from tests.support.site import only

PORT = {"node": "n1", "device": "mlx5_1", "port": "1"}
TARGET = {"node": "n1", "instance": "10.0.0.1:9100", "device": ""}
NODE = [*host(), *adapter(0)]
CUT = step(ONSET, 4, 1)
NEW_POD = target(pod="exporter-new")


def counting(per_minute, top):
    return lambda now: min(int(per_minute * max(now - ONSET, 0)), top)


def named(story, at, name, node, **more):
    ports = [*adapter(0, at=at), *adapter(1, CUT, at=at)]
    return fires(links.DOWN, story, always(host(name, at), ports), {"node": node}, at=30, **more)


DOWN = [
    *survives(links.DOWN, "a cut cable", [*NODE, *adapter(1, CUT)], PORT),
    *stays_quiet(links.DOWN, "an uncabled port", [*NODE, *adapter(1, 1)]),
    Case(
        links.DOWN,
        "it waits for a subnet manager, and gets one",
        always(NODE, adapter(1, lambda now: 2 if ONSET <= now < 40 else 4)),
        {39: [PORT], 41: []},
    ),
    Case(
        links.DOWN,
        "an adapter that has gone is missed for a day",
        [*always(NODE), *during(0, 20, adapter(1))],
        {48: [PORT], 24 * 60 + 48: [PORT], 26 * 60: []},
        every=4,
    ),
    fires(links.DOWN, "a node's only port", always(host(), adapter(1, CUT)), PORT),
    fires(links.DOWN, "an adapter's second port", always(NODE, adapter(0, CUT, port="2")), {"port": "2"}),
    fires(links.DOWN, "a guest's virtual function", always(host(), adapter(1, CUT, hca_type="MT4126")), PORT),
    quiet(links.DOWN, "a host's virtual function", always(NODE, adapter(1, CUT, hca_type="MT4126"))),
    named("the scrape's node comes first", target(node="k1"), "n1", "k1"),
    named("the address comes last", target(), "", "10.0.0.1:9100"),
    named("the site's own label", target(host="h1"), "n1", "h1", site=only("fabric", node_label="host")),
    quiet(
        links.DOWN,
        "a reboot: down at the last scrape, 8 minutes away, 3 in Init",
        [
            *during(0, 11, host(), adapter(1, CUT)),
            *during(11, 19, [("up", target(), 0)]),
            *during(19, None, host(at=NEW_POD), adapter(1, step(22, 2, 4), at=NEW_POD)),
        ],
    ),
    quiet(links.DOWN, "the collector fails", [*always(host(works=step(ONSET, 1, 0))), *during(0, ONSET, adapter(1))]),
    quiet(
        links.DOWN,
        "a smaller node takes the address",
        [*during(0, ONSET, NODE, adapter(1)), *during(ONSET, None, host("n2", NEW_POD), adapter(0, at=NEW_POD))],
    ),
    quiet(
        links.DOWN,
        "a machine with other adapters takes the name",
        [*during(0, ONSET, NODE, adapter(1)), *during(15, None, host(at=NEW_POD), adapter(0, at=NEW_POD, board="B"))],
    ),
    quiet(
        links.DOWN,
        "the name is used again after its node has left",
        [*during(0, ONSET, NODE, adapter(1)), *during(50, None, host(at=NEW_POD), adapter(0, at=NEW_POD))],
        until=80,
    ),
]

SLOW = [
    *survives(links.SLOW, "half its rate", [*NODE, *adapter(1, gigabits=step(ONSET, 400, 200))], PORT),
    Case(
        links.SLOW,
        "it trains again at its full rate",
        always(NODE, adapter(1, gigabits=lambda now: 200 if ONSET <= now < 40 else 400)),
        {39: [PORT], 41: []},
        says="200G",
    ),
    quiet(links.SLOW, "it was always slower than its neighbour", always(NODE, adapter(1, gigabits=100))),
    quiet(links.SLOW, "the placeholder of a down port", always(NODE, adapter(1, CUT, step(ONSET, 400, 10)))),
    quiet(
        links.SLOW,
        "a placeholder above its real rate",
        always(NODE, adapter(1, step(ONSET, 1, 4), step(ONSET, 40, 25))),
    ),
    quiet(
        links.SLOW,
        "a slower kind of adapter takes its place",
        [*always(NODE), *during(0, ONSET, adapter(1)), *during(ONSET, None, adapter(1, gigabits=200, board="B"))],
    ),
]

ERRORS = [
    *survives(links.FLAPPING, "every other minute", [*NODE, *adapter(1, link_downed=counting(0.5, 255))], PORT),
    quiet(links.FLAPPING, "one loss", always(NODE, adapter(1, link_downed=step(ONSET, 7, 8)))),
    quiet(links.FLAPPING, "a reboot leaves two", always(NODE, adapter(1, link_downed=step(ONSET, 9, 2)))),
    Case(
        links.SYMBOL_ERRORS,
        "a burst fills the counter",
        always(NODE, adapter(1, symbol_error=counting(30_000, 65_535))),
        {ONSET: [], 25: [PORT], 65: [PORT], 80: []},
    ),
    *survives(links.SYMBOL_ERRORS, "50 a minute", [*NODE, *adapter(1, symbol_error=counting(50, 65_535))], PORT),
    fires(
        links.SYMBOL_ERRORS,
        "a burst while the exporter restarts",
        [
            *during(0, ONSET, NODE, adapter(1)),
            *during(15, None, host(at=NEW_POD), adapter(1, at=NEW_POD, symbol_error=65_535)),
        ],
        PORT,
    ),
    *stays_quiet(links.SYMBOL_ERRORS, "old errors", [*NODE, *adapter(1, symbol_error=4000)]),
    quiet(links.SYMBOL_ERRORS, "at the limit", always(NODE, adapter(1, symbol_error=step(ONSET, 5, 125)))),
    quiet(links.SYMBOL_ERRORS, "a pulled cable", always(NODE, adapter(1, CUT, symbol_error=step(ONSET, 0, 900)))),
    quiet(
        links.SYMBOL_ERRORS,
        "a node with old errors takes the address",
        [*during(0, ONSET, NODE), *during(ONSET, None, host("n2", NEW_POD), adapter(0, at=NEW_POD, symbol_error=900))],
    ),
    *(
        fires(links.INTEGRITY_ERRORS, counter, always(NODE, adapter(1, **{counter: step(ONSET, 3, 4)})), PORT)
        for counter in ("local_link_integrity_errors", "excessive_buffer_overrun_errors")
    ),
    quiet(links.INTEGRITY_ERRORS, "old ones", always(NODE, adapter(1, local_link_integrity_errors=15))),
]

PLAIN_HOST = host("cpu-1", target(2), works=0)
FAILED = [*host(works=step(ONSET, 1, 0)), *between(0, ONSET, adapter(0))]
DEAD = [*during(0, ONSET, NODE[1:]), *always([("up", target(), step(ONSET, 1, 0))])]
AVAILABILITY = [
    fires(availability.EXPORTER_DOWN, "it stops answering", DEAD, TARGET),
    Case(
        availability.EXPORTER_DOWN,
        "a gap in the data, long after it died",
        [*during(0, ONSET, NODE[1:]), *always([("up", target(), lambda m: None if 50 <= m < 58 else int(m < ONSET))])],
        {minute: [TARGET] for minute in range(45, 70)},
    ),
    quiet(availability.ALL_PORTS_LOST, "a dead exporter has its own alert", DEAD),
    fires(
        availability.EXPORTER_DOWN,
        "its successor never starts",
        [*during(0, ONSET, NODE), *during(ONSET, None, [("up", NEW_POD, 0)])],
        {"instance": TARGET["instance"]},
    ),
    quiet(
        availability.EXPORTER_DOWN,
        "a host without ports",
        [*always(NODE, [("up", target(2), step(ONSET, 1, 0))]), *during(0, ONSET, PLAIN_HOST[1:])],
    ),
    quiet(availability.EXPORTER_DOWN, "the node leaves the fleet", [*during(0, ONSET, NODE), *always(PLAIN_HOST)]),
    *stays_quiet(availability.EXPORTER_DOWN, "a healthy node", NODE),
    Case(availability.ALL_PORTS_LOST, "the collector fails", always(FAILED), {ONSET: [], 35: [TARGET], 90: [TARGET]}),
    quiet(availability.ALL_PORTS_LOST, "a host without ports", always(NODE, PLAIN_HOST)),
    quiet(
        availability.ALL_PORTS_LOST,
        "a host without ports takes the address",
        [*during(0, ONSET, NODE), *during(ONSET, None, host("cpu-1", NEW_POD, works=0))],
    ),
    fires(availability.HELPERS_MISSING, "only the alerts are loaded", always(NODE), {}, helpers=False),
    quiet(availability.HELPERS_MISSING, "a site without ports", always(PLAIN_HOST), helpers=False),
    quiet(availability.HELPERS_MISSING, "all is loaded", always(NODE)),
]

CASES = [*DOWN, *SLOW, *ERRORS, *AVAILABILITY]
