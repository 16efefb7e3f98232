"""What a site's settings may take from Kubernetes: each namespace's team, and which nodes are cordoned."""

from dashgen import HelperSeries, Query, last_seen, recorded, units
from dashgen.metrics.kubernetes import nodes, pods

_NOW_OR_LATELY = nodes.CORDONED.per("node").otherwise(nodes.CORDONED.latest().per("node"))
_CORDONED = recorded("kubernetes_node:cordoned", _NOW_OR_LATELY > 0, "Cordoned nodes, which raise no alerts here.")


def namespace_teams(stored: str) -> Query:
    """1 for each namespace, with the value of the label `stored` as `team`."""
    labelled = pods.NAMESPACE_LABELS.per("namespace", carry=(stored,)).label_from("team", stored)
    about = "Each namespace with its team, and when that was last known."
    known = last_seen("kubernetes_namespace:team", labelled.max("namespace", carry=("team",)), about)
    return known.latest().top(1, "namespace") * 0 + 1


def cordoned(node_names: HelperSeries | None) -> Query:
    """The cordoned nodes, as a catalog names them. `node_names` is its own, if it knows nodes by their address."""
    lately = _CORDONED.past("last", "3m").as_unit(units.NONE)  # a ruler that writes remotely sees its own series late
    if node_names is None:
        return lately
    (name,) = node_names.carry
    return node_names.latest().top(1, "node").only(lately.label_from(name, "node"), on=(name,))
