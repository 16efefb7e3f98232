import signal

import pytest

from dashgen.demo.sim.showcase import showcase
from tests.support.prometheus import prometheus
from tests.support.site import default_build, rule_groups


@pytest.fixture(scope="session", autouse=True)
def children_hear_signals():
    """`nohup` and `&` ignore signals, and child processes would inherit that. They do not inherit a handler."""
    for number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def showcase_server():
    """Every exporter, version and fault, with the alerts that the default rules raise on them."""
    with prometheus(showcase(), rules=rule_groups(default_build())) as server:
        yield server
