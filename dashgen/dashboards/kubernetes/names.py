"""The real names of nodes, on the pages of exporters that know only an address."""

from dashgen import Catalog, Column, LabelColumn, Row, Table
from dashgen.metrics import ascend, neuron
from dashgen.metrics.kubernetes.node_names import NAME


def _names(catalog: Catalog, height: int) -> Row:
    assert catalog.node_names is not None
    assert catalog.inventory is not None
    table = Table(
        "Node names",
        "The name that kubectl knows each node by. The exporter has only the address at which it is scraped.",
        ("node", LabelColumn(NAME, "Kubernetes node")),
        (Column("Last known", catalog.node_names.only(catalog.inventory.info, on=("node",)), hidden=True),),
        link=f"{catalog.name}-node",
        no_value="Needs kube-state-metrics",
        width=24,
        height=height,
    )
    return Row("Kubernetes names", (table,), collapsed=True)


ROWS = {
    page: (_names(catalog, height),)
    for catalog in (neuron.CATALOG, ascend.CATALOG)
    for page, height in ((catalog.name, 10), (f"{catalog.name}-node", 4))
}
