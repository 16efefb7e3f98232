"""Live scrapes of the simulated endpoints, against the history that was written before them."""

import re
import time
from itertools import pairwise

import pytest

from dashgen.demo import servers
from dashgen.demo.client import api, request
from dashgen.demo.session import DemoSetup, running
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.showcase import showcase
from dashgen.demo.sim.sized import sized
from dashgen.dsl.errors import DashgenError
from tests.demo.waiting import eventually

GROUP = {
    "name": "test",
    "rules": [
        {"alert": "Cause", "expr": 'up{instance="inf2-01:8000"} == 0', "annotations": {"summary": "It is down."}},
        {"alert": "Symptom", "expr": 'up{instance="inf2-01:8000"} == 0'},
        {"alert": "Broken", "expr": "up + on () up"},
    ],
}
UNSTAMPED = "DCGM.*|neuron.*|hami.*|slurm.*|machine.*|up"
INHIBIT = {"source_matchers": ['alertname="Cause"'], "target_matchers": ['alertname="Symptom"'], "equal": ["instance"]}


def series_at(url, when):
    found = api(url, "query", query=f'{{__name__=~"{UNSTAMPED}"}}', time=when)["result"]
    return {frozenset(each["metric"].items()) for each in found}


@pytest.mark.parametrize("start_up", [5, 400])  # seconds; Prometheus looks back 300
def test_recorded_series_have_no_gap_where_the_history_ends(start_up, monkeypatch):
    monkeypatch.setattr("dashgen.demo.session.PROGRESS_SECONDS", 0)
    said = []
    now = time.time() // 1
    fleet = sized(8, ["dcgm"], end=now - start_up, span=60)
    group = {"name": "test", "rules": [{"record": "gpus", "expr": "count(DCGM_FI_DEV_SM_CLOCK)"}]}
    with running(DemoSetup(fleet, [group]), said.append) as session:
        (gpus,) = api(session.prometheus.url, "query_range", query="gpus", start=fleet.end, end=now, step=1)["result"]
    assert [value for _, value in gpus["values"]] == ["8"] * (start_up + 1)
    assert "  0 of 1 rules" in said


def test_a_helper_series_carries_its_past_into_the_live_rules_and_one_that_ended_goes_stale():
    now = time.time() // 1
    fleet = sized(8, ["dcgm"], end=now - 100, span=300)
    rules = [
        {"record": "first_seen", "expr": "last_over_time(first_seen[2m]) or vector(time())"},
        {"record": "until_live", "expr": f"vector(time()) < {now}"},
    ]
    with running(DemoSetup(fleet, [{"name": "test", "rules": rules}], interval=1)) as session:

        def values(query):
            session.poll()
            return [float(each["value"][1]) for each in api(session.prometheus.url, "query", query=query)["result"]]

        eventually(lambda: values(f"timestamp(first_seen) > {now}") and not values("until_live"))
        assert values("first_seen") == [now - 400]


def test_a_restarted_exporter_is_scraped_as_a_new_target_and_a_frozen_one_stays_up():
    now = time.time() // 1
    fleet = sized(8, ["dcgm", "ascend"], end=now, span=60)  # one node of 5 GPUs, and one of 3 chips
    with running(DemoSetup(fleet, [], interval=1)) as session:

        def found(query):
            session.poll()
            return api(session.prometheus.url, "query", query=query)["result"]

        eventually(lambda: len(found("scrape_duration_seconds")) == 2)
        (old,) = (each["metric"] for each in found('up{job="dcgm-exporter"}'))
        frozen, restart = session.inject("frozen-exporter@ascend"), session.inject("exporter-restart@dcgm")
        (new,) = eventually(lambda: found(f'up{{job="dcgm-exporter",pod!="{old["pod"]}"}} == 0'))
        assert new["metric"]["instance"] != old["instance"]
        session.repair([restart])
        eventually(lambda: found(f'DCGM_FI_DEV_GPU_TEMP{{pod="{new["metric"]["pod"]}"}}'))
        eventually(lambda: not found(f'{{pod="{old["pod"]}"}}'))
        assert found('up{job="npu-exporter"} == 1')
        assert len(found(f"timestamp(npu_chip_info_power) <= {frozen.start}")) == 3


def test_live_scrapes_continue_the_history_and_alerts_are_followed():
    now = time.time() // 1
    # One GPU goes while the history is written, and another just before the first live scrape.
    fleet = showcase(faults=False, end=now - 100, span=120).with_faults(
        Fault("lost-device", "dcgm", "h100-01", now - 50)
    )
    replayable = GROUP | {"rules": GROUP["rules"][:2]}
    with running(DemoSetup(fleet, [replayable], [INHIBIT], interval=2)) as session:
        url, seen = session.prometheus.url, []
        session.inject("lost-device@h100-01:1")

        def saw(state, name):
            seen.extend(session.poll())
            return [change for change in seen if (change.state, change.labels["alertname"]) == (state, name)]

        def scraped_as_stored():
            session.poll()
            when = time.time()
            samples = [sample for sample in session.fleet.stored(when) if re.fullmatch(UNSTAMPED, sample.name)]
            stored = {frozenset({**sample.labels, "__name__": sample.name}.items()) for sample in samples}
            everyone = len(api(url, "query", query="scrape_duration_seconds")["result"]) == len(fleet.targets)
            return everyone and series_at(url, when) == stored

        eventually(scraped_as_stored)
        (energy,) = api(url, "query", query='DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{Hostname="h100-01",gpu="2"}[5m]')[
            "result"
        ]
        times = [when for when, _ in energy["values"]]
        assert times[0] == now - 220
        assert times[-1] > now + 1
        assert max(after - before for before, after in pairwise(times)) <= 30

        fault = session.inject("dead-exporter@inf2-01")
        assert eventually(lambda: saw("firing", "Cause"))[0].text == "It is down."
        assert "symptom of Cause" in eventually(lambda: saw("inhibited", "Symptom"))[0].text
        session.repair([fault])
        eventually(lambda: saw("resolved", "Cause"))
        assert len(saw("firing", "Cause")) == 1

        servers.write_yaml(session.folder / "rules.yaml", {"groups": [GROUP]})
        request(f"{url}/-/reload", b"")
        assert "many-to-many" in eventually(lambda: saw("failing", "Broken"))[0].text

        session.prometheus.process.kill()
        session.prometheus.process.wait()
        with pytest.raises(DashgenError, match="Prometheus stopped"):
            session.poll()
    assert session.alertmanager.process.poll() is not None
    assert not session.folder.exists()
