"""Stale markers that are written while live scrapes and rules write to the same series."""

import pytest

from dashgen.demo import replay
from dashgen.demo.backfill import end_vanished, write_blocks
from dashgen.demo.client import api
from dashgen.demo.remote_write import send_unless_overtaken
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import SeriesBlock
from dashgen.demo.sim.sized import sized
from dashgen.dsl.errors import DashgenError
from tests.support.prometheus import prometheus

END = 1_728_000_000
NOW = END + 10
FLEET = sized(4, ["dcgm"], fields="nine", end=END, span=60)


def found(url, query, time):
    return [each["metric"] for each in api(url, "query", query=query, time=time)["result"]]


def overtake(url, name, time):
    (labels,) = found(url, f'{name}{{gpu="2"}}', END)
    del labels["__name__"]
    write_blocks(url, [SeriesBlock(labels, [time], {name: 1})], [time])


@pytest.mark.parametrize("lead", [0, 1])
def test_a_scrape_that_overtakes_one_marker_does_not_stop_the_others(lead):
    with prometheus(FLEET) as server:
        overtake(server.url, "DCGM_FI_DEV_SM_CLOCK", NOW + lead)
        end_vanished(server.url, FLEET.with_faults(Fault("dead-exporter", "dcgm", "gpu-01", END + 1)), END, NOW)
        left = found(server.url, '{__name__=~"DCGM.*"}', NOW + 2)
    assert [(each["__name__"], each["gpu"]) for each in left] == [("DCGM_FI_DEV_SM_CLOCK", "2")]


def test_a_rule_that_overtakes_one_marker_does_not_stop_the_others():
    with prometheus(FLEET) as server:
        rules = replay.Replay(
            server.url, [{"name": "a", "rules": [{"record": "clock", "expr": "DCGM_FI_DEV_SM_CLOCK"}]}]
        )
        rules.advance(FLEET.times)
        overtake(server.url, "clock", NOW + 1)
        rules.end_abandoned(END, NOW)
        assert [each["gpu"] for each in found(server.url, "clock", NOW + 2)] == ["2"]


def test_any_other_refusal_is_still_an_error():
    with prometheus(FLEET) as server, pytest.raises(DashgenError, match="answered 400"):
        send_unless_overtaken(server.url, [b"\xff"])
