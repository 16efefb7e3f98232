import pytest

from dashgen.build.load import assemble
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.sized import sized
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import Site
from dashgen.expr.printer import printed
from dashgen.render.alert_settings import condition
from tests.formats.building import built, project
from tests.support.prometheus import prometheus
from tests.support.site import only

NAME = "ExporterVersionMismatch"


def mismatches(server, catalog, pin):
    site = only(catalog, version=pin)
    alerts = (alert for alert in assemble(site).alerts if alert.name == NAME)
    asked = (printed(condition(alert, Context(site, in_rule=True)).expr) for alert in alerts)
    return [each["metric"]["exporter"] for expr in asked for each in server.query(expr)]


def serving(exporter, version):
    return prometheus(sized(8, [exporter], versions={exporter: [version]}, span=60))


@pytest.mark.parametrize(
    ("exporter", "pin", "running"),
    [("dcgm", "4.5.2", "4.9"), ("dcgm", "4.5.2", "4.8.3"), ("dcgm", "4.9.0", "4.5"), ("hami", "2.8.0", "2.10")],
)
def test_names_or_a_node_label_that_the_pin_hides_raise_it(exporter, pin, running):
    with serving(exporter, running) as server:
        assert mismatches(server, exporter, pin) == [exporter]


VERSIONS = [(each, version) for each in EXPORTERS.values() for version in each.versions if version[:1].isdigit()]


@pytest.mark.parametrize(("exporter", "version"), VERSIONS, ids=lambda value: getattr(value, "name", value))
def test_the_pinned_version_itself_raises_nothing(exporter, version):
    with serving(exporter.name, version) as server:
        assert mismatches(server, exporter.catalog, {"4.8.3": "4.6.0-4.8.3"}.get(version, version)) == []


def test_it_is_built_only_for_a_pin_and_can_be_switched_off():
    pinned = {"dcgm": {"version": "4.5.2"}}
    assert f"runbooks/{NAME}.md" in built(catalogs=pinned).files
    counters = project(dcgm_exporter={"version": "4.5.2"})
    for loaded in (assemble(Site()), counters, project(catalogs=pinned, alerts={NAME: {"enabled": False}})):
        assert NAME not in [alert.name for alert in loaded.alerts]
