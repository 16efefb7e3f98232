from dashgen.dsl.site import Matcher
from dashgen.rules.slurm import nodes, scheduler
from dashgen.rules.slurm.syncer import DOWN as SYNCER_DOWN
from dashgen.rules.slurm.syncer import METRICS_MISSING
from tests.catalogs.slurm_series import NAMESPACE, node, syncer
from tests.rules.slurm_inputs import inputs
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
    Case(SYNCER_DOWN, "lasts six hours", stops(0), {19: [], 21: [TARGET], 385: [TARGET]}, says="10.4.0.1:8080"),
    fires(SYNCER_DOWN, "another Slurm cluster is no successor", stops(0) + slurm(replica=2, namespace="other"), TARGET),
    fires(SYNCER_DOWN, "a selector finds one that never answered", NEVER_ANSWERED, HERE, site=SELECTED),
    quiet(SYNCER_DOWN, "its successor answers", stops(0) + HEALTHY),
    quiet(SYNCER_DOWN, "other software's dead target", NEVER_ANSWERED),
    Case(METRICS_MISSING, "it answers with nothing", stops(1), {19: [], 21: [HERE], 385: [HERE]}),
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

CASES = [*SYNCER, *NODES, *SCHEDULER]
