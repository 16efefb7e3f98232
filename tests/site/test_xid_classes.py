import json
import re

import pytest

from tests.formats.building import project
from tests.site.gpus import documents, rule
from tests.support.alert_cases import fires, quiet, run, series

CATALOGS = {"dcgm": {"xids": {"92": "fatal", "79": "error", "200": "application", "13": "error"}}}
ALERTS = ("GPUXidFatal", "GPUXidError", "GPUXidApplication")
GPU = {"job": "gpus", "instance": "n1:9400", "UUID": "GPU-1", "gpu": "1", "modelName": "H100", "Hostname": "n1"}


@pytest.mark.parametrize(
    ("code", "raised", "says"),
    [
        (92, "GPUXidFatal", "many single-bit ECC errors"),
        (79, "GPUXidError", "fallen off the bus"),
        (200, "GPUXidApplication", "not catalogued"),
    ],
)
def test_a_code_raises_the_alert_of_its_class_and_no_other(code, raised, says):
    loaded = project(catalogs=CATALOGS)
    inputs = [series("DCGM_FI_DEV_SM_CLOCK", GPU, 1400), series("DCGM_FI_DEV_XID_ERRORS", GPU, 0, (10, code))]
    for alert in (alert for alert in loaded.alerts if alert.name in ALERTS):
        if alert.name == raised:
            run(fires(alert, "its class", inputs, {"xid": str(code)}, at=15, site=loaded.site, says=says))
        else:
            run(quiet(alert, "another class", inputs, until=15, site=loaded.site))


def test_each_code_stands_in_the_table_of_its_class():
    books = documents(catalogs=CATALOGS).runbooks
    listed = {code: [name for name in ALERTS if f"\n| {code} |" in books[name]] for code in (92, 48, 79, 13, 200)}
    fatal, error, application = ([name] for name in ALERTS)
    assert listed == {92: fatal, 48: fatal, 79: error, 13: error, 200: application}
    assert "Here it adds 92. Here it removes 79." in books["GPUXidFatal"]


def test_a_moved_code_takes_the_first_step_of_its_new_class():
    built = documents(catalogs={"dcgm": {"xids": {"92": "fatal", "79": "application", "48": "fatal", "95": "error"}}})
    for alert, name, step in [
        ("GPUXidFatal", "many single-bit ECC errors", "drain the node"),
        ("GPUXidFatal", "double-bit ECC error", "drain and reset the GPU"),  # it was fatal already
        ("GPUXidError", "uncontained memory error", "read the kernel log"),
        ("GPUXidApplication", "fallen off the bus", "restart the application"),
    ]:
        assert f"{name}; first step: {step}" in rule(built, alert)["annotations"]["description"]
        assert f"| {name} | {step} |" in built.runbooks[alert]


def test_every_panel_colours_a_code_by_its_class():
    pages = json.dumps([page.model for page in documents(catalogs=CATALOGS).dashboards])
    colors = set(re.findall(r'"text": "(92|79|13|200|48): [^"]*", "index": \d+, "color": "(\w+)"', pages))
    assert colors == {("92", "red"), ("48", "red"), ("79", "orange"), ("13", "orange"), ("200", "blue")}
