"""An alert that the settings hold back changes no count, no verdict and no other alert."""

from functools import cache

import pytest

from tests.site.gpus import documents, gpu
from tests.support.prometheus import Series, prometheus
from tests.support.site import dashboard, rule_groups, shown

HOT, OFFERED = "GPUTemperatureHigh", "KubernetesFaultyNVIDIADeviceOffered"
KSM = {"job": "ksm", "instance": "ksm:8080"}
MINUTES = 12
SETTINGS = {
    "nothing": {},
    "exclude": {"exclude": ['catalog="dcgm"']},
    "cordon": {"kubernetes": {"quiet_cordoned": True}},
}


def fleet():
    heat = {"calm": 40, "hot": 99, "warming": [40] * (MINUTES - 2) + [99] * 3, "cooled": [99] * 9 + [40] * 4}
    heat["flickering"] = [99, 99, 99, 40] * 3 + [99]
    for node, readings in heat.items():
        yield from gpu(node, GPU_TEMP=readings, POWER_USAGE=list(range(100, 101 + MINUTES)))
        yield Series("kube_node_spec_unschedulable", KSM | {"node": node}, 1)
    yield from gpu("broken", ROW_REMAP_FAILURE=1, POWER_USAGE=list(range(100, 101 + MINUTES)))
    yield Series("kube_node_spec_unschedulable", KSM | {"node": "broken"}, 0)
    yield Series("kube_node_status_condition", KSM | {"node": "broken", "condition": "Ready", "status": "true"}, 1)
    for name in ("capacity", "allocatable"):
        yield Series(f"kube_node_status_{name}", KSM | {"node": "broken", "resource": "nvidia_com_gpu"}, 1)


@cache
def outcome(name):
    waits = {HOT: {"for": "5m"}, OFFERED: {"for": "1m"}}
    built = documents(catalogs={"dcgm": {}, "kubernetes": {}}, alerts=waits, **SETTINGS[name])
    with prometheus(series=list(fleet()), rules=rule_groups(built), span=MINUTES * 60, step=60) as server:
        firing = {(s["metric"]["alertname"], s["metric"]["node"]) for s in server.query('ALERTS{alertstate="firing"}')}
        faulty = shown(server, dashboard(built, "dcgm"), "Nodes with faulty devices", by=("node",))
        history = server.query_range('dashgen:dcgm:faulty{node=~"hot|cooled"} > 0')
    return firing, faulty, {each["metric"]["node"]: len(each["values"]) for each in history}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_device_is_faulty_for_as_long_as_its_alert_fires_or_would(name):
    firing, faulty, minutes = outcome(name)
    assert ((HOT, "hot") in firing) == (name == "nothing")
    assert (OFFERED, "broken") in firing
    assert faulty == {"hot": 1, "broken": 1}
    assert minutes == outcome("nothing")[2]


def test_only_a_site_that_holds_back_an_alert_about_a_fault_pays_for_it():
    def helpers(**settings):
        return {rule.get("record") for group in rule_groups(documents(**settings)) for rule in group["rules"]}

    assert helpers(exclude=['severity="info"']) == helpers()
    assert helpers(exclude=['node="a"']) - helpers() == {"dashgen:dcgm:alert_wait", "dashgen:dcgm:alert_due"}


def test_every_catalog_builds_without_a_warning():
    built = documents(catalogs=None, exclude=['node="a"'], keep_labels=["rack"], cluster_label="dc")
    assert built.warnings == ()
    for page in ("dcgm-node", "amd-node", "fabric-node"):  # these judge devices by their alerts themselves
        assert ":alert_due" in str(dashboard(built, page))
