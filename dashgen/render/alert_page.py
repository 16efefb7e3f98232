"""What a page holds beside the alert's own words: a link to the cause, the node's name, and who held the device.

All come from template queries, so they change no label of the alert. A query that fails would replace its whole
annotation, so label values enter one only through %q, and no result is indexed.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from dashgen.dsl.alert import Alert
from dashgen.dsl.dashboard import Dashboard
from dashgen.dsl.helper_series import HelperSeries
from dashgen.dsl.inventory import DeviceInventory
from dashgen.dsl.lowered import CLUSTER, Context
from dashgen.dsl.site import Site
from dashgen.dsl.workloads import JOB_PAGE, WORKLOAD, WORKLOAD_IN_POD, has_job_page, names_workload_pods
from dashgen.render.alert_text import literal

_SECONDS_BEFORE = 3600  # how long before the alert began its link opens
_HELD_WITHIN = "30m"  # pods die with their device, and an alert may take this long to fire
_MAX_HOLDERS = 8


class Addition(NamedTuple):
    text: str = ""
    reads: tuple[str, ...] = ()  # helper series


def dashboard_link(alert: Alert, dashboards: Mapping[str, Dashboard], site: Site) -> dict[str, str]:
    """The annotation, or none if no page is built for the alert. `-}} ` is where a line of YAML may break."""
    names = (alert.page, f"{alert.catalog}-node", alert.catalog)
    pages = [dashboards[name] for name in names if name in dashboards and not dashboards[name].needs(alert.labels)]
    if not pages:
        return {}
    path = _path(pages[0], alert, site)
    if "instance" in alert.labels and "node" in pages[0].needs() and not pages[-1].needs():
        # A target that has never answered has no node.
        path = f"{{{{ if $labels.node -}}}} {path}{{{{ else -}}}} {_path(pages[-1], alert, site)}{{{{ end -}}}} "
    return {"dashboard_url" if site.grafana.url else "dashboard_path": _link(path, alert, site)}


def job_link(alert: Alert, dashboards: Mapping[str, Dashboard], site: Site) -> dict[str, str]:
    """The annotation of an alert about a workload, which is empty where the alert turns out to name none."""
    label = alert.workload or ("pod" if names_workload_pods(alert.when, alert.labels) else "")
    if not label or not has_job_page(dashboards):
        return {}
    name = f"$labels.{label}"
    workload = f'reReplaceAll "^{WORKLOAD_IN_POD}$" "$1" {name}' if label == "pod" else name
    path = (
        f"{site.uid(JOB_PAGE)}?var-{WORKLOAD}={{{{ {workload} | urlquery -}}}} &"
        + 'var-namespace={{ or $labels.namespace "All" | urlquery -}} &' * ("namespace" in alert.labels)
    )
    link = f"{{{{ if {name} -}}}} {_link(path, alert, site)}{{{{ end }}}}"
    return {"job_url" if site.grafana.url else "job_path": link}


def _link(path: str, alert: Alert, site: Site) -> str:
    source = f"&var-datasource={quote(site.grafana.datasource, safe='')}" if site.grafana.datasource else ""
    return f"{literal(site.grafana.url)}/d/{path}{_cluster(site)}{_time_range(alert)}{source}"


def _path(page: Dashboard, alert: Alert, site: Site) -> str:
    path = f"{site.uid(page.name)}?"
    for variable in page.variables:
        if variable.label in alert.labels and not variable.hidden:
            value = f'or $labels.{variable.label} "All"' if variable.include_all else f"$labels.{variable.label}"
            path += f"var-{variable.label}={{{{ {value} | urlquery -}}}} &"
    return path


def _cluster(site: Site) -> str:
    """An external label is on the series in a global store, but not in the Prometheus itself: "" stands for that."""
    external = f"$externalLabels.{site.cluster_label}"
    return (
        f'var-cluster={{{{ or $labels.cluster {external} "All" | urlquery }}}} '
        f"{{{{- if and {external} (not $labels.cluster) }}}}&var-cluster={{{{ end -}}}} "
    )


def _time_range(alert: Alert) -> str:
    """ALERTS_FOR_STATE holds the time at which the alert began, from its second evaluation on."""
    labels = (CLUSTER, *alert.place)
    began = f"min(ALERTS_FOR_STATE{{alertname='{alert.name}', {_matchers(labels)}}} or vector(time()))"
    results = _query(f"{began} - {_SECONDS_BEFORE}", labels)
    return f'&to=now&from={{{{ range {results} }}}}{{{{ printf "%.0f000" .Value }}}}{{{{ end }}}}'


def holders(alert: Alert, inventory: DeviceInventory | None, context: Context) -> Addition:
    """A sentence to end the description with, which is empty where no pod held the device or the node's devices."""
    if inventory is None or inventory.holders is None or "pod" in alert.labels:
        return Addition()
    # The serial number comes first: other hardware under the same name had other pods.
    choices = (inventory.key, ("node", "device") if "device" in alert.labels else ("node",))
    shared = set(alert.labels) & set(inventory.holders.labels)
    place = next((labels for labels in choices if shared.issuperset(labels)), None)
    if place is None:
        return Addition()
    (name,) = inventory.holders.selector(context).names
    selector = f"{name}{{{_matchers((context.site.cluster_label, *place))}}}"
    pods = _query(f"group by (namespace, pod) (last_over_time({selector}[{_HELD_WITHIN}]))", (CLUSTER, *place))
    text = (
        f' {{{{- with {pods} }}}} Recently held by {{{{- range $i, $pod := sortByLabel "pod" . }}}}'
        f"{{{{ if lt $i {_MAX_HOLDERS} }}}}{{{{ if $i }}}},{{{{ end }}}} "
        '{{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }} '  # the longest names that Kubernetes allows
        f"{{{{- else if eq $i {_MAX_HOLDERS} }}}} and more{{{{ end }}}}{{{{ end }}}}.{{{{ end }}}}"
    )
    return Addition(text, (name,))


def node_name(alert: Alert, names: HelperSeries | None, context: Context) -> Addition:
    """A sentence to end the summary with, which is empty where the node's real name is unknown or is `node` itself."""
    if names is None or "node" not in alert.labels or not all(map(context.site.runs, names.exporters)):
        return Addition()
    (name,), (label,) = names.selector(context).names, names.carry
    selector = f"{name}{{{_matchers((context.site.cluster_label, 'node'))}, {label}!=%q}}"
    found = _query(f"topk(1, {selector})", (CLUSTER, "node", "node"))
    return Addition(f" {{{{- range {found} }}}} The node is {{{{ .Labels.{label} }}}}.{{{{ end }}}}", (name,))


def _matchers(labels: Sequence[str]) -> str:
    return ", ".join(f"{label}=%q" for label in labels)


def _query(promql: str, labels: Sequence[str]) -> str:
    return f'printf "{promql}" {" ".join(f"$labels.{label}" for label in labels)} | query'
