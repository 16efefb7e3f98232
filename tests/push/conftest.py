import os
import warnings

import pytest

from tests.push.api_spec import violations
from tests.push.server import Server
from tests.push.standin import RELEASES, TOKEN
from tests.push.world import World
from tests.support.shared import ABSENT, SHARED

REAL_URL = os.environ.get("DASHGEN_TEST_GRAFANA_URL", "").strip().rstrip("/")


@pytest.fixture
def start(tmp_path):
    """Starts stand-ins. Whatever a test has made them say is checked against the API spec afterwards."""
    servers = []

    def start(release="13", **options):
        servers.append(Server(RELEASES[release], **options))
        return World(servers[-1].url, TOKEN, tmp_path / "backups", servers[-1])

    yield start
    for server in servers:
        server.close()
    assert [crash for server in servers for crash in server.crashes] == []
    if SHARED.is_dir():
        assert [fault for server in servers for each in server.log if each.route for fault in violations(each)] == []
    else:
        warnings.warn(f"The exchanges were not checked against Grafana's API spec. {ABSENT}", stacklevel=1)


@pytest.fixture
def world(start):
    return start()


@pytest.fixture(params=RELEASES)
def each_release(request, start):
    return start(request.param)


@pytest.fixture(params=[*RELEASES, *(["real"] if REAL_URL else [])])
def any_grafana(request, start, tmp_path):
    if request.param != "real":
        yield start(request.param)
        return
    token, ca_file = os.environ["DASHGEN_TEST_GRAFANA_TOKEN"].strip(), os.environ.get("DASHGEN_TEST_GRAFANA_CA", "")
    real = World(REAL_URL, token, tmp_path / "backups", ca_file=ca_file)
    yield real
    real.clean_up()
