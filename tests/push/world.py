"""A site and a person who share one Grafana, real or not, and reach it only through HTTP."""

import secrets
from dataclasses import replace

import requests

from dashgen.dsl.site import GrafanaSettings
from dashgen.net.access import Access
from dashgen.push.sync import push
from dashgen.push.transport import RetryPolicy


def panel(number, title, expr="up", **more):
    position = {"x": 0, "y": number * 8, "w": 12, "h": 8}
    targets = [{"refId": "A", "expr": expr}]
    return {"id": number, "type": "timeseries", "title": title, "gridPos": position, "targets": targets, **more}


def dashboard(uid, title, expr="up"):
    steps = [{"color": "green", "value": None}, {"color": "red", "value": 85.0}]
    power = panel(1, "Power", expr, fieldConfig={"defaults": {"thresholds": {"steps": steps}}, "overrides": []})
    row = {"id": 2, "type": "row", "title": "Detail", "collapsed": True, "panels": [panel(3, "Temperature °C")]}
    variable = {"type": "datasource", "name": "datasource", "query": "prometheus", "current": {}}
    return {
        "uid": uid,
        "title": title,
        "tags": ["dashgen"],
        "schemaVersion": 39,
        "templating": {"list": [variable]},
        "panels": [power, row],
    }


def actions(report):
    """By dashboard name, without the uid prefix."""
    return {step.uid.removeprefix(f"{report.plan.site}-"): step.action for step in report.steps}


class World:
    def __init__(self, url, token, backups, server=None, ca_file=""):
        self.server, self.backups, self.pauses = server, backups, []
        self.prefix = f"test{secrets.token_hex(4)}"
        self.settings = GrafanaSettings(folder=self.prefix, uid_prefix=self.prefix, ca_file=ca_file)
        self.access = Access(url, token=token)
        self.retry = RetryPolicy(sleep=self.pauses.append) if server else RetryPolicy()
        self._http = requests.Session()
        self._http.trust_env, self._http.verify = False, ca_file or True
        self._http.headers["Authorization"] = f"Bearer {token}"

    def uid(self, name):
        return f"{self.prefix}-{name}"

    def models(self, names="a b", expr="up"):
        return [dashboard(self.uid(name), f"Board {name}", expr) for name in names.split()]

    def configure(self, **settings):
        self.settings = replace(self.settings, **settings)

    def push(self, models=None, **options):
        self.settle()
        models = self.models() if models is None else models
        return push(models, self.settings, self.access, backup_folder=self.backups, retry=self.retry, **options)

    def settle(self):
        if not self.server:
            self.retry.sleep(2)  # a real search index lags

    def call(self, method, path, body=None, **query):
        url = f"{self.access.url}/api{path}"
        reply = self._http.request(method, url, json=body, params=query, timeout=30, allow_redirects=False)
        assert reply.status_code in (200, 404), reply.text
        return reply.json() if reply.status_code == 200 else None

    def read(self, name):
        return self.call("GET", f"/dashboards/uid/{self.uid(name)}")

    def expr(self, name):
        return self.read(name)["dashboard"]["panels"][0]["targets"][0]["expr"]

    def folder(self, suffix=""):
        """The uid of a top-level folder of this test, made if need be."""
        title = self.prefix + suffix
        found = [folder for folder in self.call("GET", "/folders") if folder["title"] == title]
        return (found[0] if found else self.call("POST", "/folders", {"title": title}))["uid"]

    def save(self, model, folder_uid=None):
        body = {"dashboard": model, "folderUid": self.folder() if folder_uid is None else folder_uid}
        assert self.call("POST", "/dashboards/db", body)["status"] == "success"

    def edit(self, name, keep_marker=True):
        """As a save from the UI: a migrated model, which keeps unknown fields in some versions only."""
        model = self.read(name)["dashboard"] | {"schemaVersion": 41, "fiscalYearStartMonth": 0}
        model["panels"][0]["targets"][0]["expr"] = "by_hand"
        if not keep_marker:
            del model["dashgen"]
        self.save(model)

    def save_as(self, name, copy_name, title="My copy"):
        self.save(self.read(name)["dashboard"] | {"id": None, "version": 0, "uid": self.uid(copy_name), "title": title})

    def clean_up(self):
        self.settle()
        for folder in self.call("GET", "/folders"):
            if folder["title"].startswith(self.prefix):
                self.call("DELETE", f"/folders/{folder['uid']}")
