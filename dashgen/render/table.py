"""Tables: one instant query a column, merged on their labels."""

from collections.abc import Iterator

from dashgen.dsl.document import Json
from dashgen.dsl.lowered import CLUSTER
from dashgen.dsl.panel import Column, LabelColumn, Table
from dashgen.dsl.query import Query
from dashgen.dsl.workloads import JOB_PAGE, WORKLOAD, WORKLOAD_IN_POD, has_job_page, names_workload_pods
from dashgen.expr.tree import Expr, label_replace
from dashgen.render import grafanalib_adapter as grafana
from dashgen.render.fields import NEUTRAL, field_config, mappings, override
from dashgen.render.page import Page, PanelQuery

# Links need a cluster in every row, also at sites without that label, where the `cluster` column does not exist.
LINK_CLUSTER = "link_cluster"
LINK_NAMESPACE = "link_namespace"
LINK_PAGE = "link_page"
LINK_WORKLOAD = "link_workload"
_BY_CATALOG = "{catalog}-node"
_SOURCE_AND_TIME = "${datasource:queryparam}&${__url_time_range}"


def table_parts(table: Table, page: Page) -> tuple[list[PanelQuery], Json]:
    shown = [LabelColumn(column) if isinstance(column, str) else column for column in table.labels]
    names = [column.label for column in shown]
    link = _node_link(table, page) if "node" in names else None
    by_catalog = link is not None and LINK_PAGE in link["url"]
    workload = _workload_label(table, shown) if has_job_page(page.others) else ""
    hidden = [LINK_CLUSTER] * bool(link or workload) + [LINK_PAGE] * by_catalog
    hidden += [LINK_NAMESPACE, LINK_WORKLOAD] * bool(workload)
    links = {"node": link, "alertname": _runbook_link(page), workload: _job_link(page)}

    targets: list[PanelQuery] = []
    unwanted = {"Time"}
    for query in _ranked(table):
        lowered = query.render(page.context, (*names, *(["catalog"] if by_catalog else [])))
        expr = lowered.expr
        names_job = workload and not (targets and table.limit)  # the first query then has every row
        if link or names_job:
            expr = _or_all(expr, LINK_CLUSTER, CLUSTER)
        if names_job:
            regex = WORKLOAD_IN_POD if workload == "pod" else "(.*)"
            expr = label_replace(_or_all(expr, LINK_NAMESPACE, "namespace"), LINK_WORKLOAD, "$1", workload, regex)
        if by_catalog:
            expr = _with_link_page(expr, page)
        targets.append(PanelQuery(expr, instant=True, table=True))
        unwanted |= lowered.stored_as.keys() - {CLUSTER, *names, *hidden}

    values, gathering = _value_fields(table)
    unwanted |= {name for step in gathering for name in step["options"]["reduce"]["include"]}
    unwanted |= {name for name, column in values.items() if column.hidden}
    titles = {CLUSTER: "Cluster", **{column.label: _title(column) for column in shown}}
    titles |= {name: column.title for name, column in values.items()}
    organize = {
        "excludeByName": dict.fromkeys(sorted(unwanted), True),
        "indexByName": {name: index for index, name in enumerate(titles)},
        "renameByName": titles,
    }
    overrides = [override(column.title, _cells(column, page)) for column in table.columns if not column.hidden]
    overrides += _label_overrides(shown, hidden, links, page)
    order = _order(table, next(iter(values)), names)
    # The transformation sorts text, with 10 before 2. The table's own sort knows better in later Grafanas.
    natural = [{"displayName": titles["device"], "desc": False}] if order["field"] == "device" else []
    return targets, {
        "fieldConfig": {"defaults": {"custom": {"minWidth": 70}}, "overrides": overrides},
        "options": {"cellHeight": "sm", "sortBy": natural},
        "transformations": [
            {"id": "merge", "options": {}},
            *gathering,
            {"id": "sortBy", "options": {"sort": [order]}},
            {"id": "organize", "options": organize},
        ],
    }


def _value_fields(table: Table) -> tuple[dict[str, Column], list[Json]]:
    """Each column by the name of its field, and the steps that make one field of a column's several queries."""
    count = len(table.queries)
    names = iter(["Value"] if count == 1 else [f"Value #{grafana.ref_id(index)}" for index in range(count)])
    fields, steps = {}, []
    for column in table.columns:
        own = [next(names) for _ in column.queries]
        fields[column.title if column.more else own[0]] = column
        if column.more:
            options = {"mode": "reduceRow", "reduce": {"include": own, "reducer": "lastNotNull"}, "alias": column.title}
            steps.append({"id": "calculateField", "options": options})
    return fields, steps


def _ranked(table: Table) -> list[Query]:
    if table.limit is None:
        return list(table.queries)
    chosen = table.queries[0].top(table.limit, lowest=table.lowest)
    return [chosen, *(query.only(chosen) for query in table.queries[1:])]


def _order(table: Table, first_value: str, names: list[str]) -> Json:
    if table.limit is None and names and not table.ranked:
        return {"field": "device" if "device" in names else names[0], "desc": False}
    return {"field": first_value, "desc": not table.lowest}


def _title(column: LabelColumn) -> str:
    return column.title or column.label.replace("_", " ").capitalize()


def _cells(column: Column, page: Page) -> Json:
    properties = field_config(column, column.query, page.site, missing="-")
    if column.bar:
        properties |= {"min": 0, "max": 1, "custom.cellOptions": {"type": "gauge", "mode": "basic"}}
        for step in properties["thresholds"]["steps"]:
            step["color"] = "blue" if step["color"] == NEUTRAL else step["color"]
    else:
        properties["custom.cellOptions"] = {"type": "color-text"}
    return properties | ({"custom.width": column.width} if column.width else {})


def _label_overrides(
    shown: list[LabelColumn], hidden: list[str], links: dict[str, Json | None], page: Page
) -> Iterator[Json]:
    if hidden:
        yield _override_all(hidden, {"custom.hidden": True})
    if shown:  # or each empty cell would show the text that is meant for an empty table
        yield override("string", {"noValue": "-"}, "byType")
    for column in shown:
        if properties := _label_cells(column, page):
            yield override(_title(column), properties)
        if link := links.get(column.label):
            # Every row has the hidden cluster, so the override matches even when no row fills this column.
            names = [_title(column), *(name for name in hidden if name == LINK_CLUSTER)]
            yield _override_all(names, {"links": [link]})


def _override_all(names: list[str], properties: Json) -> Json:
    return override({"mode": "include", "names": names}, properties, "byNames")


def _label_cells(column: LabelColumn, page: Page) -> Json:
    properties: Json = {"custom.width": column.width} if column.width else {}
    if column.states:
        properties |= {"mappings": mappings(column.states, page.site), "custom.cellOptions": {"type": "color-text"}}
        properties["color"] = {"mode": "fixed", "fixedColor": NEUTRAL}
    return properties


def _runbook_link(page: Page) -> Json | None:
    folder = page.site.runbook_url.replace("$", "%24")  # or Grafana would read a variable there
    link = {"title": "Open the runbook", "url": f"{folder}/${{__value.raw:percentencode}}.md", "targetBlank": True}
    return link if folder else None


def _or_all(expr: Expr, name: str, source: str) -> Expr:
    return label_replace(label_replace(expr, name, "All"), name, "$1", source, "(.+)")


def _workload_label(table: Table, shown: list[LabelColumn]) -> str:
    """The label whose column links to the job page, if one does."""
    by_default = (c for c in shown if c.links_to_job is None and names_workload_pods(table.queries[0], (c.label,)))
    return next((column.label for column in (*(c for c in shown if c.links_to_job), *by_default)), "")


def _job_link(page: Page) -> Json:
    fields = {WORKLOAD: LINK_WORKLOAD, "namespace": LINK_NAMESPACE, CLUSTER: LINK_CLUSTER}
    query = "".join(f"var-{name}=${{__data.fields.{field}:percentencode}}&" for name, field in fields.items())
    return {"title": "Open this job", "url": f"/d/{page.site.uid(JOB_PAGE)}?{query}{_SOURCE_AND_TIME}"}


def _with_link_page(expr: Expr, page: Page) -> Expr:
    """Each row's catalog's node page. Where that is not built it is the catalog's overview, or else this page."""
    sections = dict.fromkeys(other.section for other in page.others.values())
    with_node_page = [name for name in sections if f"{name}-node" in page.others]
    with_overview = [name for name in sections if name in page.others and name not in with_node_page]
    expr = label_replace(expr, LINK_PAGE, page.dashboard.name)
    for catalogs, target in ((with_overview, "$1"), (with_node_page, "$1-node")):
        if catalogs:
            expr = label_replace(expr, LINK_PAGE, target, "catalog", f"({'|'.join(catalogs)})")
    return expr


def _node_link(table: Table, page: Page) -> Json | None:
    first = table.queries[0]
    if table.link != _BY_CATALOG and (table.link or "catalog" not in first.labels):
        name = table.link or (f"{first.exporters[0].name}-node" if first.exporters else "")
        if name not in page.others:
            return None
    else:
        name = f"${{__data.fields.{LINK_PAGE}}}"
    if page.dashboard.name == name or (
        page.dashboard.name.endswith("-node") and name.startswith("$") and not table.link
    ):
        return None
    query = (
        "var-node=${__value.raw:percentencode}"
        f"&var-cluster=${{__data.fields.{LINK_CLUSTER}:percentencode}}"
        f"&{_SOURCE_AND_TIME}"
    )
    return {"title": "Open this node", "url": f"/d/{page.site.uid(name)}?{query}"}
