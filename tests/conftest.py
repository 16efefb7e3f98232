import pytest

from dashgen.demo.sim.showcase import showcase
from tests.support.prometheus import prometheus
from tests.support.site import default_build, rule_groups


@pytest.fixture(scope="session")
def showcase_server():
    """Every exporter, version and fault, with the alerts that the default rules raise on them."""
    with prometheus(showcase(), rules=rule_groups(default_build())) as server:
        yield server
