from dataclasses import replace

from dashgen.rules.neuron import hardware, workloads
from tests.catalogs.neuron_series import Node
from tests.rules.disturbed import between, survives
from tests.rules.stored_inputs import always, during, rising, step
from tests.support.alert_cases import Case, fires, quiet
from tests.support.site import only

N = Node()
FOREIGN = Node("other:8080", job="workflow-engine")  # serves the unprefixed names, and no neuron_hardware_info
HERE = {"node": N.address, "model": N.type, "namespace": "", "pod": ""}
DEVICE = HERE | {"device": "1"}
BY_NAME = only("neuron", node_label="node")
LONG = 375  # over six hours after the fault
PREFIXES = ("execution", "inference")


def on_node(*groups):
    return always(N.info(), N.up(), N.ecc(5), *groups)


def named(series):
    return [(name, labels | {"node": "trn-1"}, value) for name, labels, value in series]


EMPTIED = always(N.info(), N.up()) + during(0, 10, N.ecc(0), N.ecc(1))


def _uncorrected(alert):
    series = on_node(N.ecc(0), N.ecc(1, step(10, 0, 1)), N.ecc(1, step(10, 0, 1), "sram_ecc_uncorrected"))
    yield Case(alert, "stands while the count does", series, {9: [], 10: [DEVICE], 90: [DEVICE]})
    wiped = on_node(N.ecc(1, lambda minute: int(minute == 10)))
    yield Case(alert, "wiped after one report", wiped, {25: [DEVICE], 35: []})
    yield fires(
        alert, "a later kind of event", on_node(N.ecc(1), N.ecc(1, 1, "mem_ecc_repairable_uncorrected")), DEVICE
    )
    yield fires(alert, "a relabelled node", always(named(N.info() + N.ecc(1, 1))), {"node": "trn-1"}, site=BY_NAME)
    crash = during(0, 12, N.info(), N.ecc(1, step(10, 0, 1)))
    yield Case(alert, "outlasts its monitor", crash + always(N.up(step(12, 1, 0))), {9: [], 24: [DEVICE], 35: []})
    heir = replace(N, instance_id="i-2")
    taken = crash + during(14, None, heir.idle()) + always(N.up())
    yield Case(alert, "another instance takes the address", taken, {11: [DEVICE], 15: []})
    yield quiet(alert, "corrected", on_node(N.ecc(1, rising(5), "mem_ecc_corrected")))
    yield quiet(alert, "other software", on_node(FOREIGN.ecc(1, 1)))


def _hardware_error(alert):
    yield Case(alert, "one error", on_node(N.errors(step(30, 0, 1), "hardware")), {29: [], 31: [HERE], 55: []})
    crash = during(30, 31, N.errors(1, "hardware"))
    yield Case(alert, "in a runtime's only scrape", on_node() + crash, {31: [HERE], 55: []})
    gone = during(0, 32, N.info(), N.ecc(0), N.errors(step(30, 0, 1), "hardware"))
    yield Case(alert, "outlasts its monitor", gone, {29: [], 45: [HERE], 55: []})
    restarted = on_node(N.errors(lambda minute: 3 if minute < 40 else int(minute >= 45), "hardware"))
    yield Case(alert, "again after a reset under the same tag", restarted, {46: [HERE], 35: []})
    gap = always(
        N.info(lambda m: None if 40 <= m < 70 else 1),
        N.ecc(0),
        N.errors(lambda m: None if 40 <= m < 70 else 1, "hardware"),
    )
    yield Case(alert, "an old count after a gap in scraping", gap, {5: [HERE], 30: [], 71: [], 85: []})
    yield quiet(alert, "other kinds", on_node(N.errors(rising(9), "runtime"), N.errors(0, "hardware")))
    yield quiet(alert, "other software", on_node(FOREIGN.errors(rising(9), "hardware")))


def _corrected(alert):
    kinds = N.ecc(1, rising(15), "mem_ecc_corrected"), N.ecc(1, rising(15), "sram_ecc_corrected")
    yield fires(alert, "two kinds add up", on_node(*kinds), DEVICE, says="600")
    yield quiet(alert, "one event counted at each report", on_node(N.ecc(1, rising(12), "mem_ecc_corrected")))
    yield quiet(alert, "an old count", on_node(N.ecc(1, 9000, "mem_ecc_corrected")))


def _device_lost(alert):
    yield Case(alert, "one of two", on_node(N.ecc(0)) + during(0, 10, N.ecc(1)), {9: [], 20: [DEVICE], LONG: [DEVICE]})
    yield quiet(alert, "all of them, which is one alert", EMPTIED)
    first = during(0, 10, N.info(), N.ecc(0), N.ecc(1))
    yield quiet(alert, "a dead monitor", first + always(N.up(step(10, 1, 0))))
    yield quiet(alert, "a removed node", first + during(0, 10, N.up()))
    moved = replace(N, address="n2:8000")
    before = during(0, 10, named(N.info() + N.up() + N.ecc(0) + N.ecc(1)))
    after = before + during(12, None, named(moved.info() + moved.up() + moved.ecc(0)))
    yield fires(alert, "the monitor has a new address", after, {"node": "trn-1", "device": "1"}, site=BY_NAME)
    yield quiet(alert, "it moves with all devices", after + during(12, None, named(moved.ecc(1))), site=BY_NAME)
    yield quiet(alert, "other software", on_node(FOREIGN.up(), FOREIGN.ecc(0)) + during(0, 10, FOREIGN.ecc(1)))
    small = replace(N, type="inf2.xlarge", devices=1, instance_id="i-2")
    yield quiet(alert, "a smaller instance takes the address", first + during(12, None, small.idle()) + always(N.up()))


def _exporter_down(alert):
    dead = [{"instance": N.address, "node": N.address}]
    series = during(0, 10, N.idle()) + always(N.up(step(10, 1, 0)))
    yield Case(alert, "stops answering", series, {15: [], 25: dead, LONG: dead})
    again = replace(N, job="kubernetes-pods")
    twice = series + during(0, 10, again.idle()) + always(again.up(step(10, 1, 0)))
    yield Case(alert, "scraped by two jobs", twice, {25: dead})
    yield quiet(alert, "an idle node", always(N.idle(), N.up()))
    yield quiet(alert, "other software", during(0, 10, FOREIGN.ecc(0)) + always(FOREIGN.up(step(10, 1, 0))))


def _all_lost(alert):
    yield Case(alert, "both go", EMPTIED, {15: [], 35: [{"node": N.address}], 90: [{"node": N.address}]})
    yield quiet(alert, "an idle node", always(N.idle(), N.up()))
    yield quiet(alert, "a dead monitor", during(0, 10, N.idle()) + always(N.up(step(10, 1, 0))))


def _frozen(alert):
    def memory(node, until):
        return node.one("system_memory_used_bytes", lambda minute: 4096 * min(minute, until))

    yield Case(alert, "memory stops moving", on_node(memory(N, 15)), {25: [], 40: [{"node": N.address}]})
    yield quiet(alert, "it moves", on_node(memory(N, 99)))
    yield quiet(alert, "one step", on_node(memory(N, 1)))
    yield quiet(alert, "other software", on_node(memory(FOREIGN, 15)))


def _helpers_missing(alert):
    yield fires(alert, "no recording rules", on_node(), {}, helpers=False)
    yield quiet(alert, "they are recorded", on_node())


def _disturbed():
    """A restart gives the monitor a new address, so the node needs a name."""
    served = N.executions(rising(40))
    lasting = {
        hardware.UNCORRECTED_ECC: N.ecc(1, step(10, 0, 1)),
        hardware.CORRECTED_ECC: N.ecc(1) + N.ecc(1, rising(60), "mem_ecc_corrected"),
        hardware.DEVICE_LOST: between(0, 10, N.ecc(1)),
        workloads.ERRORS: N.errors(rising(3), "runtime"),
        workloads.MOSTLY_FAILING: served + N.executions(rising(60), "timed_out"),
        workloads.LATENCY: served + N.latency(1.5),
        workloads.HELD_BUT_IDLE: N.runtime("1", {0: 0}),
    }
    for alert, fault in lasting.items():
        for case in survives(alert, "it lasts", named(N.info() + N.up() + N.ecc(0) + fault), {"node": "trn-1"}):
            yield replace(case, site=BY_NAME)


def _errors(alert):
    two = N.errors(rising(1), "runtime"), N.errors(rising(1), "numerical", tag="2")
    yield fires(alert, "runtimes and kinds add up", on_node(*two), HERE, says="10 errors")
    yield quiet(alert, "one burst", on_node(N.errors(step(10, 0, 500), "transient")))
    yield quiet(alert, "hardware errors have their own", on_node(N.errors(rising(9), "hardware")))
    yield quiet(alert, "other software", on_node(FOREIGN.errors(rising(9), "runtime")))


def _outcomes(completed, failed, status="timed_out", node=N, prefix="execution"):
    return on_node(
        node.executions(rising(completed), prefix=prefix), node.executions(rising(failed), status, prefix=prefix)
    )


def _failing(some, most):
    for prefix in PREFIXES:
        yield fires(some, prefix, _outcomes(90, 10, prefix=prefix), HERE, says="10%")
        yield fires(most, prefix, _outcomes(40, 60, prefix=prefix), HERE, says="60%")
    yield quiet(some, "1%", _outcomes(990, 10))
    yield quiet(most, "10%", _outcomes(90, 10))
    yield quiet(most, "bad input", _outcomes(0, 100, "incorrect_input"))
    for alert in (some, most):
        yield quiet(alert, "hardly any executions", _outcomes(0, 0.5))
        yield quiet(alert, "other software", _outcomes(0, 100, node=FOREIGN))


def _slow(alert):
    for prefix in PREFIXES:
        series = on_node(N.latency(1.5, prefix=prefix), N.executions(rising(9), prefix=prefix))
        yield fires(alert, prefix, series, HERE | {"runtime_tag": "1"})
    yield quiet(
        alert, "frozen beside a busy runtime", on_node(N.latency(60), N.executions(7), N.executions(rising(9), tag="2"))
    )
    yield quiet(alert, "only the very slowest", on_node(N.latency(5, "p100"), N.latency(0.5), N.executions(rising(9))))


def _cpu(alert):
    name = "neuron_runtime_vcpu_usage_ratio"
    cpu = N.one(name, 0.5, runtime_tag="1", usage_type="user") + N.one(name, 0.25, runtime_tag="1", usage_type="system")
    yield fires(alert, "user and system add up", on_node(cpu, N.executions(rising(9))), HERE, says="75%")
    yield quiet(alert, "an exited runtime", on_node(cpu, N.executions(7)))
    yield quiet(alert, "half", on_node(cpu[:1], N.executions(rising(9))))


def _idle(alert):
    for honor in (False, True):
        series = on_node(replace(N, honor=honor).runtime("1", {0: 1e-12, 1: 0, 2: 0.9}, namespace="team", pod_name="p"))
        yield fires(alert, f"honorLabels {honor}", series, {"namespace": "team", "pod": "p"}, at=30, says="2 of")
    anonymous = {"node": N.address, "runtime_tag": "1", "namespace": "", "pod": ""}
    yield fires(alert, "never the monitor's pod", on_node(N.runtime("1", {0: 0})), anonymous)
    yield fires(alert, "unowned", on_node(N.runtime("1", {0: 0}, namespace="None", pod_name="None")), anonymous)
    yield quiet(alert, "zeros for another's cores", on_node(N.runtime("1", {0: 0.8}), N.runtime("2", {1: 0.6})))


CASES = [
    *_uncorrected(hardware.UNCORRECTED_ECC),
    *_hardware_error(hardware.HARDWARE_ERROR),
    *_corrected(hardware.CORRECTED_ECC),
    *_device_lost(hardware.DEVICE_LOST),
    *_exporter_down(hardware.EXPORTER_DOWN),
    *_all_lost(hardware.ALL_DEVICES_LOST),
    *_frozen(hardware.EXPORTER_FROZEN),
    *_helpers_missing(hardware.HELPERS_MISSING),
    *_disturbed(),
    *_errors(workloads.ERRORS),
    *_failing(workloads.FAILING, workloads.MOSTLY_FAILING),
    *_slow(workloads.LATENCY),
    *_cpu(workloads.RUNTIME_CPU),
    *_idle(workloads.HELD_BUT_IDLE),
]
