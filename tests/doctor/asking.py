"""Runs doctor and init in process, on a small part of the build where that will do."""

import json
from functools import cache

from dashgen.build.builtin import BUILT_IN
from dashgen.build.load import assemble, known_to
from dashgen.cli import main
from dashgen.demo.endpoints import exposition
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.doctor.client import Client
from dashgen.doctor.diagnose import diagnose
from dashgen.doctor.fit import fit
from dashgen.doctor.plan import ReadPlan
from dashgen.doctor.settings_file import settings_text
from dashgen.doctor.source import LiveServer, SavedScrapes
from dashgen.dsl.site import Site
from dashgen.net.access import Access
from dashgen.settings.read import parse_settings

END = 1_728_000_000  # in the past, since Prometheus 3 refuses samples from the future


class Diagnosis:
    def __init__(self, data):
        self.data = json.loads(json.dumps(data))
        self.exporters = {each["catalog"]: each for each in data["exporters"]}
        self.alerts = {each["name"]: each["status"] for each in data["alerts"]}
        self.panels = {(each["dashboard"], each["title"]): each["status"] for each in data["panels"]}
        self.causes = [each["cause"] for each in data["findings"]]

    def finding(self, cause, catalog=None):
        (found,) = (f for f in self.data["findings"] if f["cause"] == cause and catalog in (None, f["catalog"]))
        return found

    def text(self, cause, catalog=None):
        found = self.finding(cause, catalog)
        return "\n".join([found["summary"], *found["details"], found["fix"], *found["lines"]])


def server(url, at=None):
    return LiveServer(Client(Access(url)), at)


def files(*paths):
    return SavedScrapes([str(path) for path in paths])


def doctor(source, site, extensions=BUILT_IN):
    return Diagnosis(diagnose(assemble(site, extensions), source).as_json())


@cache
def _catalogs():
    return assemble(Site()).catalogs


def init(source, folder, pin_version=False):
    """The site that init's file describes."""
    text = settings_text(fit(source.read(ReadPlan(_catalogs(), Site())), pin_version), _catalogs(), folder)
    return parse_settings(text.encode(), folder / "dashgen.yaml").site(known_to(BUILT_IN))


def run(capsys, *arguments):
    status = main([str(argument) for argument in arguments])
    return status, *capsys.readouterr()


def saved(folder, add):
    """One file for each target that `add(builder)` makes, as its /metrics gives it."""
    build = Builder(END)
    add(build)
    fleet = SimulatedFleet(tuple(build.targets), END)
    paths = [folder / f"{number}.prom" for number in range(len(fleet.targets))]
    for path, target in zip(paths, fleet.targets, strict=True):
        path.write_text(exposition(fleet.exposed(target, END)))
    return paths
