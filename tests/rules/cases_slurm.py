from dashgen.dsl.site import Matcher
from dashgen.rules.slurm import nodes, scheduler
from dashgen.rules.slurm.sources import CONTROLLER_DOWN, FROZEN, HELPERS_MISSING, METRICS_MISSING, SYNCER_DOWN
from tests.catalogs.slurm_series import ENDPOINTS, NAMESPACE, controllers_node, node, slurmctld, syncer
from tests.rules.disturbed import ONSET, between, stays_quiet, survives
from tests.rules.slurm_inputs import inputs
from tests.rules.stored_inputs import rising, step
from tests.support.alert_cases import Case, fires, quiet
from tests.support.site import only

HERE = {"namespace": NAMESPACE}
SELECTED = only("slurm", selector=(Matcher("job", "=", "sunk-syncer"),))


def slurm(*readings, **options):
    return inputs(syncer(*readings, **options))


def until(minute, value=1):
    return [value, (minute, None)]


def stops(up, **options):
    """A syncer whose metrics end at minute 10, when `up` takes this value."""
    return slurm(("scheduler_dbd_queue", until(10, 0)), ("nodes_idle", until(10)), ("up", [1, (10, up)]), **options)


HEALTHY = slurm(("nodes_idle", 0), replica=2)
NEVER_ANSWERED = slurm(("up", [(10, 0)]), replica=2, marker=False)
TARGET = {"instance": "10.4.0.1:8080", **HERE}

SYNCER = [
    Case(
        SYNCER_DOWN, "lasts six hours", stops(0), {15: [], 30: [TARGET], 385: [TARGET]}, says="10.4.0.1:8080", every=5
    ),
    fires(SYNCER_DOWN, "another Slurm cluster is no successor", stops(0) + slurm(replica=2, namespace="other"), TARGET),
    fires(SYNCER_DOWN, "a selector finds one that never answered", NEVER_ANSWERED, HERE, site=SELECTED),
    quiet(SYNCER_DOWN, "its successor answers", stops(0) + HEALTHY),
    quiet(SYNCER_DOWN, "other software's dead target", NEVER_ANSWERED),
    Case(METRICS_MISSING, "it answers with nothing", stops(1), {20: [], 30: [HERE], 385: [HERE]}, every=5),
    fires(METRICS_MISSING, "it serves no node counts", slurm(), HERE),
    fires(METRICS_MISSING, "its target was removed", stops(None), HERE),
    fires(METRICS_MISSING, "its successor never answers", stops(None) + NEVER_ANSWERED, HERE),
    quiet(METRICS_MISSING, "a dead target is one alert", stops(0)),
    quiet(METRICS_MISSING, "so is a dead successor", stops(None) + NEVER_ANSWERED, site=SELECTED),
    quiet(METRICS_MISSING, "a restart", stops(None) + HEALTHY),
    quiet(METRICS_MISSING, "another exporter stops", slurm(("nodes_idle", until(10)), marker=False)),
]


def one(*states, allocated=0, since=1, **options):
    return slurm(*node("a", allocated, states, partitions=("h100", "all"), since=since), *node("b"), **options)


def among(total, count, value, **options):
    return slurm((count, value), *(each for index in range(total) for each in node(f"n{index}")), **options)


A = {"node": "a", **HERE}
NODES = [
    Case(nodes.DOWN, "until it returns", one("down", "not_responding", since=until(30)), {14: [], 16: [A], 31: []}),
    *(fires(nodes.DOWN, f"spelt {state}", one(state), A) for state in ("DOWN+DRAIN", "idle*", "NO_RESPOND")),
    fires(nodes.DOWN, "two syncers overlap", one("down") + one("down", replica=2), A),
    fires(nodes.DOWN, "the scrape adds the syncer's own node", one("down", node="control-1"), A),
    fires(nodes.DOWN, "counted under an unknown state", among(2, "nodes_down", 1), {"node": "", **HERE}),
    fires(nodes.DOWN, "counted and named", slurm(("nodes_down", 1), *node("a", states=["down"])), A),
    quiet(nodes.DOWN, "a pod restarts", one("down", since=until(8))),
    quiet(nodes.DOWN, "powered down", one("idle+powered_down")),
    quiet(nodes.DOWN, "a state that it does not have", one("down", since=0)),
    quiet(nodes.DOWN, "another exporter's names", one("down", marker=False)),
    fires(nodes.MANY_DOWN, "three of eight", among(8, "nodes_down", 3), HERE, says="37.5%"),
    quiet(nodes.MANY_DOWN, "two of eight", among(8, "nodes_down", 2) + among(8, "nodes_down", 2, replica=2)),
    quiet(nodes.MANY_DOWN, "one of two", among(2, "nodes_down", 1)),
    Case(nodes.DRAINED, "empty", one("idle", "drain"), {24: [], 26: [A]}),
    fires(nodes.DRAINED, "spelt in one word", one("IDLE+DRAIN"), A),
    fires(nodes.DRAINED, "counted under an unknown state", among(2, "nodes_drain", 1), {"node": "", **HERE}),
    fires(nodes.DRAINED, "counted and named", slurm(("nodes_drain", 1), *node("a", states=["drain"])), A),
    quiet(nodes.DRAINED, "counted, and shown as down", slurm(("nodes_drain", 1), *node("a", states=["down"]))),
    quiet(nodes.DRAINED, "counted, and still working", slurm(("nodes_drain", 1), *node("a", 8, ["draining"]))),
    quiet(nodes.DRAINED, "a rollout", one("drain", since=until(15))),
    quiet(nodes.DRAINED, "a job still runs", one("draining", allocated=8)),
    quiet(nodes.DRAINED, "a CPU job still runs", one("drain") + slurm(("node_cpu_alloc", {"node": "a"}, 4))[1:2]),
    quiet(nodes.DRAINED, "down is the other alert's", one("down", "drain")),
    quiet(nodes.DRAINED, "planned maintenance", one("drain", "maint")),
    fires(nodes.MANY_DRAINED, "half", among(4, "nodes_drain", 2), HERE, says="50%"),
    quiet(nodes.MANY_DRAINED, "a rollout", among(4, "nodes_drain", [4, (15, 0)])),
]


def limit(alert, name, over, under, *more):
    """It fires over the threshold, and resolves under it."""
    return [
        Case(alert, "over the limit, then under", slurm((name, [over, (30, under)]), *more), {29: [HERE], 45: []}),
        quiet(
            alert, "under it, with two syncers", slurm((name, under), *more) + slurm((name, under), *more, replica=2)
        ),
    ]


LONG_QUEUE = ("queue_pending", 2000)
SCHEDULER = [
    *limit(scheduler.ACCOUNTING_BACKLOG, "scheduler_dbd_queue", 5001, 4999),
    *limit(scheduler.THREADS, "scheduler_threads", 250, 200),
    *limit(scheduler.JOB_LIMIT, "queue_running", 7001, 6999, LONG_QUEUE),
    *limit(scheduler.SLOW_PASS, "scheduler_cycle_last_seconds", 2, 1),
    *limit(scheduler.SLOW_BACKFILL, "scheduler_backfill_cycle_last_seconds", 25, 15, LONG_QUEUE),
    *limit(scheduler.BACKFILL_DEPTH, "scheduler_backfill_depth_mean", 490, 400, LONG_QUEUE),
    fires(
        scheduler.SLOW_PASS,
        "a short pass now and then",
        slurm(("scheduler_cycle_last_seconds", lambda minute: 2 if minute % 7 else 0.01)),
        HERE,
    ),
    quiet(scheduler.SLOW_PASS, "Slinky's microseconds", slurm(("scheduler_cycle_last_seconds", 900), marker=False)),
    quiet(
        scheduler.SLOW_BACKFILL,
        "an old pass, and nothing waits",
        slurm(("scheduler_backfill_cycle_last_seconds", 25), ("queue_pending", 0)),
    ),
    quiet(
        scheduler.BACKFILL_DEPTH,
        "the day's mean after the queue has emptied",
        slurm(("scheduler_backfill_depth_mean", 490), ("queue_pending", 20)),
    ),
]

SLINKY = {"namespace": NAMESPACE, "pod": "controller-0", "container": "slurmctld"}
NO_NODE = {"node": "", **HERE}


def controller(*readings, nodes=4, **options):
    listed = (each for index in range(nodes) for each in controllers_node(f"n{index}"))
    return slurmctld(*readings, *listed, ("nodes", nodes), **options)


def later(value, before=0):
    return step(ONSET, before, value)


def from_onset(minute):
    return minute >= ONSET


DEAD = dict.fromkeys(ENDPOINTS, from_onset)
CTL1 = {"instance": "ctl1:6817"}

CONTROLLER = [
    Case(
        CONTROLLER_DOWN,
        "four jobs, one alert",
        inputs(controller(dead=DEAD)),
        {15: [], 25: [CTL1], 385: [CTL1]},
        every=5,
    ),
    fires(CONTROLLER_DOWN, "its backup answers", inputs(controller(dead=DEAD), controller(host="ctl2")), CTL1),
    quiet(CONTROLLER_DOWN, "one endpoint fails", inputs(controller(dead={"nodes": from_onset}))),
    quiet(CONTROLLER_DOWN, "a dead syncer", stops(0)),
    quiet(
        SYNCER_DOWN,
        "a selected controller dies",
        inputs(controller(dead=DEAD)),
        site=only("slurm", selector=(Matcher("job", "=~", "slurm_.*"),)),
    ),
    quiet(
        CONTROLLER_DOWN,
        "other software takes its address, and dies",
        inputs(between(0, ONSET, controller(**SLINKY)), [("up", {"job": "web", **CTL1}, [(ONSET, 0)])]),
    ),
    fires(
        METRICS_MISSING,
        "one endpoint fails",
        inputs(controller(dead={"nodes": from_onset})),
        {},
        says="in this cluster",
    ),
    quiet(METRICS_MISSING, "a dead controller is one alert", inputs(controller(dead=DEAD))),
    quiet(METRICS_MISSING, "also with a syncer that it empties", stops(1) + inputs(controller(dead=DEAD, **SLINKY))),
    fires(METRICS_MISSING, "an empty syncer beside slurmctld", stops(1) + inputs(controller(**SLINKY)), HERE),
    fires(
        FROZEN,
        "slurmctld's clock stops",
        inputs(controller(("sched_stats_timestamp", lambda now: min(now, ONSET)))),
        {"source": "slurmctld"},
    ),
    quiet(FROZEN, "it dies", inputs(controller(("sched_stats_timestamp", rising(60)), dead=DEAD))),
    quiet(FROZEN, "counts that never moved", slurm(("controller_rpc_count", 7))),
    fires(HELPERS_MISSING, "only alerts are loaded", inputs(controller()), {}, helpers=False),
    quiet(HELPERS_MISSING, "slurmctld", inputs(controller())),
    quiet(HELPERS_MISSING, "the syncer", HEALTHY),
    fires(
        nodes.DOWN,
        "slurmctld names no node",
        inputs(controller(("nodes_down", 1))),
        {"node": ""},
        says="in this cluster is down: sinfo -R",
    ),
    quiet(nodes.DOWN, "a cloud node that starts", inputs(controller(("nodes_noresp", 1)))),
    fires(nodes.DRAINED, "by slurmctld's count", inputs(controller(("nodes_drained", 1))), {"node": ""}),
    quiet(nodes.DRAINED, "slurmctld's node still works", inputs(controller(("nodes_draining", 1)))),
    quiet(nodes.DRAINED, "slurmctld's maintenance", inputs(controller(("nodes_drained", 1), ("nodes_maint", 1)))),
    fires(
        nodes.MANY_DRAINED,
        "drained and draining",
        inputs(controller(("nodes_drained", 1), ("nodes_draining", 1))),
        {},
        says="50%",
    ),
    quiet(
        nodes.MANY_DOWN,
        "a standby repeats two of eight",
        inputs(*(controller(("nodes_down", 2), nodes=8, host=host) for host in ("ctl1", "ctl2"))),
    ),
    fires(
        scheduler.SLOW_PASS, "in microseconds", inputs(controller(("schedule_cycle_last", 2e6))), {}, says="takes 2s"
    ),
    quiet(scheduler.SLOW_PASS, "4000 microseconds", inputs(controller(("schedule_cycle_last", 4000)))),
    quiet(
        scheduler.JOB_LIMIT,
        "both sources count the same jobs",
        slurm(("queue_running", 5000), ("queue_pending", 0)) + inputs(controller(("jobs_running", 5000), **SLINKY)),
    ),
]


def falls_to(*states):
    """Node a, from the onset."""
    return [
        *node("a", since=later(0, 1)),
        *(each for each in node("a", 0, states, since=later(1)) if each[0] == "node_state"),
    ]


def disturbed(alert, from_syncer, from_slurmctld, named=HERE, unnamed=HERE):
    yield from survives(alert, "from the syncer", syncer(*from_syncer, *node("b"), *node("c")), named)
    yield from survives(alert, "from slurmctld", controller(*from_slurmctld, **SLINKY), unnamed)


def scheduler_fault(alert, name, value):
    return survives(alert, "from slurmctld", controller((name, later(value)), ("jobs_pending", 2000), **SLINKY), HERE)


_HEALTHY = syncer(("nodes_idle", 1), ("controller_rpc_count", rising(9))) + controller(
    ("sched_stats_timestamp", rising(60)), **SLINKY
)
_ENDING = [(name, later(None, 1)) for name in ("nodes_idle", "scheduler_dbd_queue")]

DISTURBED = [
    *disturbed(nodes.DOWN, falls_to("down"), [("nodes_down", later(1))], A, NO_NODE),
    *survives(nodes.DOWN, "from both", syncer(*falls_to("down")) + controller(("nodes_down", later(1)), **SLINKY), A),
    *disturbed(nodes.DRAINED, falls_to("drain"), [("nodes_drained", later(1))], A, NO_NODE),
    *disturbed(nodes.MANY_DOWN, [("nodes_down", later(2))], [("nodes_down", later(2))]),
    *disturbed(nodes.MANY_DRAINED, [("nodes_drain", later(2))], [("nodes_draining", later(2))]),
    *scheduler_fault(scheduler.ACCOUNTING_BACKLOG, "slurmdbd_queue_size", 6000),
    *scheduler_fault(scheduler.THREADS, "server_thread_cnt", 250),
    *scheduler_fault(scheduler.JOB_LIMIT, "jobs_running", 8000),
    *scheduler_fault(scheduler.SLOW_PASS, "schedule_cycle_last", 2e6),
    *scheduler_fault(scheduler.SLOW_BACKFILL, "bf_cycle_last", 25e6),
    *scheduler_fault(scheduler.BACKFILL_DEPTH, "bf_depth_mean", 490),
    *survives(METRICS_MISSING, "an empty syncer", syncer(*_ENDING), HERE),
    *survives(METRICS_MISSING, "one endpoint fails", controller(dead={"jobs": from_onset}, **SLINKY), HERE),
    *survives(CONTROLLER_DOWN, "dead", controller(dead=DEAD, **SLINKY), CTL1),
    *survives(SYNCER_DOWN, "dead", syncer(*_ENDING, ("up", later(0, 1))), TARGET),
    *survives(FROZEN, "the syncer", syncer(("controller_rpc_count", lambda now: min(now, ONSET))), HERE),
    *(
        case
        for alert in (SYNCER_DOWN, CONTROLLER_DOWN, METRICS_MISSING, FROZEN)
        for case in stays_quiet(alert, "healthy", _HEALTHY)
    ),
]

CASES = [*SYNCER, *NODES, *SCHEDULER, *CONTROLLER, *DISTURBED]
