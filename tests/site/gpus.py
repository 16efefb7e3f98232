"""A few GPUs as dcgm-exporter reports them, and a site's rules at work on them."""

from contextlib import contextmanager

from dashgen.build.pipeline import checked_documents
from tests.formats.building import project
from tests.support.prometheus import Series, prometheus
from tests.support.site import rule_groups


def gpu(node, namespace="", model="H100", labels=None, **readings):
    """The only GPU of a node. With a `namespace`, a pod there holds it."""
    target = {"job": "gpus", "instance": f"{node}:9400", **(labels or {})}
    own = {"UUID": f"GPU-{node}", "gpu": "0", "modelName": model, "Hostname": node}
    holder = {"exported_namespace": namespace, "exported_pod": f"pod-{node}"} if namespace else {}
    fields = {"SM_CLOCK": 1400, "FB_USED": 100, "GPU_UTIL": 0, "GPU_TEMP": 40, **readings}
    served = (Series(f"DCGM_FI_DEV_{name}", target | own | holder, value) for name, value in fields.items())
    return [Series("up", target, 1), *served]


def documents(**settings):
    return checked_documents(project(**{"catalogs": {"dcgm": {}}, **settings}))


def rule(built, name):
    return next(each for group in rule_groups(built) for each in group["rules"] if each.get("alert") == name)


@contextmanager
def serving(built, *series):
    """The helper series have a short history. Ask for an alert with `results`."""
    helpers = [group | {"rules": [r for r in group["rules"] if "record" in r]} for group in rule_groups(built)]
    with prometheus(series=[each for some in series for each in some], rules=helpers, span=120, step=60) as server:
        yield server


def results(server, built, alert, *labels):
    found = (series["metric"] for series in server.query(rule(built, alert)["expr"]))
    return sorted(tuple(each.get(name, "") for name in labels) if labels[1:] else each[labels[0]] for each in found)
