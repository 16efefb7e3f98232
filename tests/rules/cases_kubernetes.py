from dashgen.rules.kubernetes import capacity, offers
from tests.catalogs.kubernetes_series import StateMetrics
from tests.rules.disturbed import ONSET, between, stays_quiet, survives
from tests.rules.stored_inputs import always, step
from tests.support.alert_cases import Case, fires, quiet

K, OTHER = StateMetrics(), StateMetrics("ksm-1:8080", honor=True)  # a second replica, or a second shard
BASE = K.up() + K.node("b")
A = {"node": "a"}
PLUGIN_STOPS = K.node("a", step(ONSET + 5, 8, 0), step(ONSET, 8, 0))
ONE_WITHDRAWN = K.node("a", 8, step(ONSET, 8, 7))


def _offers(unhealthy, none):
    shard = OTHER.up() + OTHER.node("b")
    yield from survives(unhealthy, "two shards", K.up() + ONE_WITHDRAWN + shard, A)
    yield from survives(none, "the plugin stops", BASE + PLUGIN_STOPS, A)
    replicas = BASE + ONE_WITHDRAWN + OTHER.up() + OTHER.node("a", 8, step(ONSET, 8, 7))
    yield fires(unhealthy, "two replicas", always(replicas), A, says="1 fewer")
    repaired = K.node("a", 8, lambda now: 7 if now < 30 else 8)
    yield Case(unhealthy, "ends with the fault", always(BASE, repaired), {29: [A], 31: []})
    yield Case(none, "lasts a day", always(BASE, PLUGIN_STOPS), {ONSET + 24 * 60: [A]}, every=5)
    yield fires(none, "no device was ever healthy", always(BASE, K.node("a", 8, 0)), A)
    yield quiet(unhealthy, "offering none is one alert", always(BASE, K.node("a", 8, 0)))
    yield quiet(none, "it left accelerators long ago", always(BASE, K.node("a", 0)))
    yield quiet(unhealthy, "other resources", always(BASE, K.node("a", 8, 7, "amd_com_nic")))
    renamed = PLUGIN_STOPS + between(ONSET + 2, None, K.offer("a", 56, resource="nvidia_com_mig_1g_10gb"))
    for alert, broken in ((unhealthy, ONE_WITHDRAWN), (none, PLUGIN_STOPS)):
        yield quiet(alert, "a change to MIG", always(BASE, renamed))
        cordoned = [(name, labels, 1 if "unschedulable" in name else value) for name, labels, value in broken]
        yield quiet(alert, "cordoned", always(BASE, cordoned))
        deleted = between(0, ONSET + 8, broken)
        yield quiet(alert, "deleted", always(BASE, deleted))
        cpu_only = [OTHER.stored("kube_node_spec_unschedulable", A, 0), *OTHER.up()]
        yield quiet(alert, "its name is used again", always(BASE, deleted, between(ONSET + 9, None, cpu_only)))
    blip = K.node("a", 8, lambda now: 0 if ONSET + 2 <= now < ONSET + 5 else 8)
    yield from stays_quiet(none, "the plugin restarts", BASE + blip)


def _exporter(down, helpers):
    dies = K.up(step(ONSET, 1, 0))
    yield from survives(down, "dead", dies + between(0, ONSET, K.node("a")), {"instance": K.instance})
    yield from stays_quiet(down, "healthy", BASE)
    yield quiet(down, "a cluster without accelerators", always(dies, between(0, ONSET, K.node("a", resource="cpu"))))
    yield fires(helpers, "only the alerts are loaded", always(BASE), {}, helpers=False)
    yield quiet(helpers, "they are recorded", always(BASE))


def _waiting(alert):
    pod = between(ONSET, None, K.pod("big", "", 8, created=ONSET * 60))
    yield from survives(alert, "a pod", BASE + pod, {"namespace": "team", "resource": "nvidia_com_gpu"})
    cores = K.pod("serve", "", 2, resource="aws_amazon_com_neuroncore")
    yield fires(alert, "NeuronCores", always(BASE, cores), {"namespace": "team"}, says="45m")
    yield quiet(alert, "placed in time", always(BASE, between(0, ONSET + 18, pod)))
    yield quiet(alert, "failed before it had a node", always(BASE, K.pod("big", "", 8, finished=1)))
    first, second = K.pod("job-0", "", 8, uid="1"), K.pod("job-0", "", 8, created=15 * 60, uid="2")
    yield quiet(alert, "a pod's name is used again", always(BASE, between(0, 15, first), between(15, 30, second)))


def _fragmented(alert):
    def cluster(asked, **node_a):
        holders = K.pod("x", "a", 3) + OTHER.pod("y", "b", 3) + OTHER.node("c", 0) + OTHER.up()
        return BASE + K.node("a", **node_a) + holders + between(ONSET - 5, None, K.pod("big", "", asked))

    yield from survives(alert, "five and five are free", cluster(8), {"resource": "nvidia_com_gpu"})
    yield quiet(alert, "it would fit", always(cluster(5)))
    yield quiet(alert, "no node is that large", always(cluster(9)))
    yield quiet(alert, "too few are free", always(cluster(8, cordoned=1)))


def _stranded(alert):
    held = BASE + K.pod("x", "a", 3) + K.pod("done", "a", 5, finished=1)
    yield from survives(alert, "cordoned", held + K.node("a", cordoned=step(ONSET, 0, 1)), A)
    yield fires(alert, "not ready", always(held, K.node("a", ready=0)), A, says="strands 5")
    yield quiet(alert, "all are still held", always(BASE, K.node("a", cordoned=1), K.pod("x", "a", 8)))
    yield quiet(alert, "deleted", always(BASE, between(0, 20, K.node("a", cordoned=1))))
    neuron = K.node("a", 16, resource="aws_amazon_com_neuron", cordoned=1)
    cores = {"resource": "aws_amazon_com_neuroncore"}
    neuron += K.offer("a", 32, **cores) + K.pod("x", "a", 8, **cores)
    yield fires(alert, "eight cores are four devices", always(BASE, neuron), A, says="strands 12")


CASES = [
    *_offers(offers.UNHEALTHY, offers.NONE_OFFERED),
    *_exporter(offers.EXPORTER_DOWN, offers.HELPERS_MISSING),
    *_waiting(capacity.PODS_WAITING),
    *_fragmented(capacity.FRAGMENTED),
    *_stranded(capacity.STRANDED),
]
