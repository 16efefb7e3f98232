"""What has changed among the alerts since the last look."""

import json
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from dashgen.demo.client import api, request

_Key = frozenset[tuple[str, str]]


class AlertChange(NamedTuple):
    state: Literal["firing", "resolved", "inhibited", "failing"]
    labels: Mapping[str, str]
    text: str


class Watcher:
    def __init__(self, prometheus_url: str, alertmanager_url: str = "") -> None:
        self._prometheus, self._alertmanager = prometheus_url, alertmanager_url
        self.firing: dict[_Key, AlertChange] = {}
        self.all_evaluated = False  # every rule has run at least once
        self._inhibited: set[_Key] = set()
        self._failed: set[str] = set()

    def changes(self) -> list[AlertChange]:
        rules = [rule for group in api(self._prometheus, "rules")["groups"] for rule in group["rules"]]
        self.all_evaluated = all(rule["health"] != "unknown" for rule in rules)
        before, self.firing = self.firing, {}
        changes = []
        for rule in rules:
            if rule.get("lastError") and rule["name"] not in self._failed:
                self._failed.add(rule["name"])
                changes.append(AlertChange("failing", {"alertname": rule["name"]}, rule["lastError"]))
            for alert in rule.get("alerts", ()):
                if alert["state"] == "firing":
                    summary = alert["annotations"].get("summary", "")
                    self.firing[frozenset(alert["labels"].items())] = AlertChange("firing", alert["labels"], summary)
        changes += [change for key, change in self.firing.items() if key not in before]
        changes += [
            AlertChange("resolved", change.labels, "") for key, change in before.items() if key not in self.firing
        ]
        return [*changes, *self._newly_inhibited()]

    def _newly_inhibited(self) -> Iterator[AlertChange]:
        self._inhibited &= self.firing.keys()
        if not (self._alertmanager and self.firing):
            return
        alerts = json.loads(request(f"{self._alertmanager}/api/v2/alerts"))
        names = {alert["fingerprint"]: alert["labels"]["alertname"] for alert in alerts}
        for alert in alerts:
            key, causes = frozenset(alert["labels"].items()), alert["status"]["inhibitedBy"]
            if causes and key in self.firing and key not in self._inhibited:
                self._inhibited.add(key)
                cause = names.get(causes[0], "another alert")
                yield AlertChange("inhibited", alert["labels"], f"Alertmanager holds it back as a symptom of {cause}.")
