"""The row of network ports that accelerators' node pages get."""

from dataclasses import replace

from dashgen import Catalog, Query, Row, Table
from dashgen.dashboards.fabric.parts import BEST_RATE, PORT_COLUMNS, RATE, VERDICT


def ports_row(catalog: Catalog) -> Row:
    table = Table(
        "InfiniBand, RoCE and EFA ports",
        "Follow the node's link for traffic and errors. It shows only where node_exporter knows the node by "
        + ("its Kubernetes name, or by " if catalog.node_names is not None else "")
        + "the same name as this page.",
        ("node", *PORT_COLUMNS),
        tuple(replace(column, query=_of_the_node(column.query, catalog)) for column in (VERDICT, RATE, BEST_RATE)),
        link="fabric-node",
        no_value="No ports under this name",
        width=24,
        height=10,
    )
    return Row("Network ports", (table,), collapsed=True)


def _of_the_node(ports: Query, catalog: Catalog) -> Query:
    """The page of a catalog with `node_names` may know its node only by an address."""
    if (names := catalog.node_names) is None:
        return ports
    (name,) = names.carry
    real = names.top(1, "node").max(name).label_from("node", name)
    either = ports.otherwise(ports.ignoring_variables("node").only(real, on=("node",)))
    return ports.depending(lambda context: either if all(map(context.site.runs, names.exporters)) else ports)
