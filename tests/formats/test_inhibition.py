import json

import pytest
import yaml

from dashgen import Alert, Runbook, raw, units
from dashgen.demo import servers
from dashgen.demo.client import request
from dashgen.dsl.site import AlertSettings, Site
from dashgen.render.formats.inhibition import inhibit_rules
from tests.formats.building import NOTHING, built, project

RUNBOOK = Runbook(meaning="m", impact="i", diagnose=("d",), remedy="r", source="s")


def alert(name, severity, place, *explains):
    when = raw("x > 0", units.NONE, place)
    return Alert(name, when, severity=severity, summary="s", description="d", runbook=RUNBOOK, explains=explains)


SLOW = alert("Slow", "warning", ("node", "device"))
LOST = alert("Lost", "critical", ("node", "device"), SLOW)
DEAD = alert("Dead", "critical", ("node", "instance"), LOST)


@pytest.fixture
def held_back(tmp_path):
    def ask(text, alerts):
        config = {"route": {"receiver": "none"}, "receivers": [{"name": "none"}], **yaml.safe_load(text)}
        with servers.alertmanager(tmp_path, config) as server:
            url = f"{server.url}/api/v2/alerts"
            request(
                url, json.dumps([{"labels": each} for each in alerts]).encode(), {"Content-Type": "application/json"}
            )
            for _ in range(20):  # the inhibitor hears of alerts a moment after the API does
                answer = json.loads(request(url))
        assert len(answer) == len(alerts)
        inhibited = [each["labels"] for each in answer if each["status"]["inhibitedBy"]]
        return [each for each in alerts if each in inhibited]

    return ask


def text(alerts, site):
    return inhibit_rules(alerts, site).texts["inhibit_rules.yaml"]


def test_a_cause_holds_back_only_its_own_place(held_back):
    here = {"dc": "east", "node": "n1", "device": "0"}
    symptoms = [{"alertname": "Slow", **here}, {"alertname": "Lost", "dc": "east", "node": "n2", "device": "5"}]
    others = [
        {"alertname": "Lost", **here},
        {"alertname": "Dead", "dc": "east", "node": "n2", "instance": "n2:9400"},
        *({"alertname": "Slow", **here, label: "other"} for label in here),
        {"alertname": "Unrelated", **here},
        {"alertname": "Dead", "dc": "east", "instance": "nameless:9400"},
        {"alertname": "Lost", "dc": "east", "device": "1"},
    ]
    assert held_back(text([SLOW, LOST, DEAD], Site(cluster_label="dc")), others + symptoms) == symptoms


def test_a_page_is_never_lost_to_a_warning_or_a_disabled_alert():
    demoted = Site(alerts={"Dead": AlertSettings(severity="warning")})
    assert yaml.safe_load(text([LOST, DEAD], demoted)) == {"inhibit_rules": []}


def test_the_built_in_causes_hold_back_their_symptoms(held_back):
    loaded = project()
    pairs = [(cause, symptom) for cause in loaded.alerts for symptom in cause.explains if cause.severity == "critical"]
    assert pairs

    def firing(alert, number):
        return {"alertname": alert.name, "cluster": f"c{number}", **dict.fromkeys(alert.place, "x")}

    causes = [firing(cause, number) for number, (cause, _) in enumerate(pairs)]
    symptoms = [firing(symptom, number) for number, (_, symptom) in enumerate(pairs)]
    rules = built(NOTHING, outputs=["inhibit-rules"]).files["inhibit-rules/inhibit_rules.yaml"]
    assert held_back(rules, causes + symptoms) == symptoms
