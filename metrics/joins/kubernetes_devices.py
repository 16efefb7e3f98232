"""What Kubernetes hands out, against what a vendor's exporter sees. Their counts are never compared."""

from dashgen import HOLD, Catalog, Query, firing_or_withheld, first_of, flagged_devices, held, newer_than
from dashgen.metrics.kubernetes import history
from dashgen.metrics.kubernetes.node_names import NAME

_PLACE = ("node", "device")


def _on_kubernetes_nodes(query: Query, catalog: Catalog, *more: str) -> Query:
    """Keyed by Kubernetes' name of the node, and by `more`."""
    if catalog.node_names is None:
        return query.max("node", *more)
    named = query.max("node", *more) * catalog.node_names.top(1, "node")
    # With the target's address in the key, the site's `keep_labels` stay.
    named = named.label_from("instance", "node").max("instance", NAME, *more)
    return named.label_from("node", NAME).max("node", *more)


def faulty_and_offered(catalog: Catalog) -> Query:
    """The catalog's faulty and lost devices, on nodes that are open and whose plugin has withdrawn nothing."""
    assert catalog.inventory is not None
    inventory = catalog.inventory
    signs = [inventory.lost.max(*_PLACE)]
    if (flagged := flagged_devices(catalog)) is not None:
        alerted = firing_or_withheld(catalog.name).named("An old error count is no news.")
        # A ruler that writes remotely may see the flags later than the devices.
        lately = flagged.past("last", "3m").only(alerted, on=_PLACE)
        about = "Devices whose own metrics show a fault that has an alert, also while their exporter is silent."
        signs.append(held(f"{inventory.name}:still_flagged", lately, inventory.seen.max(*_PLACE), about))
    takes_pods = history.TAKES_PODS.past("last", history.LATELY) > 0
    return _on_kubernetes_nodes(first_of(signs), catalog, "device").only(takes_pods)


def held_but_unseen(catalog: Catalog, resources: str) -> Query:
    """What pods hold of `resources` on nodes where the exporter knows no device, if it knows some elsewhere.

    The inventory keeps the nodes of a dead or empty exporter, which has an alert of its own.
    """
    assert catalog.inventory is not None
    watched = _on_kubernetes_nodes(catalog.inventory.info, catalog)
    in_use = history.REQUESTED.having("resource", resources).past("last", history.LATELY)
    unseen = (in_use.sum("node") > 0).unless(watched).only(catalog.inventory.info, on=())
    return unseen if catalog.node_names is None else unseen.only(newer_than(catalog.node_names, HOLD), on=())
