"""The Kubernetes names of nodes that an exporter knows only by its scrape address."""

from dashgen import TARGET_KEY, HelperSeries, Query, last_seen, recorded, units, up
from dashgen.metrics.kubernetes import history, nodes, pods
from dashgen.metrics.kubernetes.derived import POD

NAME = "kubernetes_node"


def _named(query: Query, *key: str) -> Query:
    """One series for each key, as a join needs, with the node under NAME."""
    return query.label_from(NAME, "node").max(*key, carry=(NAME,)).top(1, *key).as_unit(units.NONE)


_ACCELERATOR_NODES = nodes.INFO.per("node", carry=("internal_ip",)).only(history.LAST_SEEN)
_BY_ADDRESS = _named(_ACCELERATOR_NODES.label_from("host", "internal_ip"), "host")
_BY_NAME = _named(history.LAST_SEEN.label_from("host", "node"), "host")
_HOSTS = recorded(
    "kubernetes_node:hosts", _BY_ADDRESS.otherwise(_BY_NAME) * 0 + 1, "Each accelerator node by its address and name."
)
# Every pod of a large cluster would be too many to read at each evaluation.
_DAEMONS = _named(pods.INFO.where(created_by_kind="DaemonSet").per(*POD, carry=("node",)), *POD)


def node_names(name: str, serving: Query) -> HelperSeries:
    """For each `node` of an exporter, the label `kubernetes_node`. `serving` is as for ExporterHealth.

    The name is remembered, so a silent kube-state-metrics or a dead exporter does not take it away.
    """
    one_each = serving.as_unit(units.NONE).top(1, *TARGET_KEY).max(*TARGET_KEY, carry=("node",))
    by_pod = up(*TARGET_KEY, *POD) * one_each * _DAEMONS
    on_node = recorded(f"{name}:pod_node", by_pod.max("node", carry=(NAME,)), "The node of each exporter's pod.")
    by_host = one_each.label_from("host", "node", {r"\[?(.*?)\]?(?::[0-9]+)?": "$1"}) * _HOSTS
    found = on_node.otherwise(by_host.max("node", carry=(NAME,)))
    return last_seen(f"{name}:node_name", found, "The Kubernetes node of each exporter, and when that was last known.")
