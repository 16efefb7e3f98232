"""The tests' own tools can fail, and the path to a real Grafana works."""

import os
import subprocess
import sys

from tests.push.api_spec import violations
from tests.push.server import Exchange
from tests.push.standin import TOKEN
from tests.push.world import dashboard
from tests.support.shared import ROOT


def test_the_spec_check_finds_wrong_replies_and_requests():
    assert violations(Exchange("", {}, None, "GET /org", 200, {"id": 1})) == []
    assert violations(Exchange("", {}, None, "GET /org", 200, {"id": "1"}))
    assert violations(Exchange("", {}, None, "GET /org", 418, {"message": "tea"}))
    assert violations(Exchange("", {}, {"overwrite": "no"}, "POST /dashboards/db", 400, {"message": "bad"}))


def test_the_run_on_a_named_grafana_cleans_up_and_touches_nothing_else(world):
    world.save(dashboard("dashgen-dcgm", "In use"))
    grafana = world.server.grafana
    before = (dict(grafana.boards), dict(grafana.folders))
    named = {"DASHGEN_TEST_GRAFANA_URL": world.server.url, "DASHGEN_TEST_GRAFANA_TOKEN": TOKEN}
    command = [sys.executable, "-m", "pytest", "-pno:cacheprovider", "tests/push/test_sync.py", "-k", "first and real"]
    run = subprocess.run(command, cwd=ROOT, env=os.environ | named, capture_output=True, text=True)
    assert "1 passed" in run.stdout, run.stdout
    assert world.server.writes().count("POST /dashboards/db") == 1 + 2
    assert (grafana.boards, grafana.folders) == before
