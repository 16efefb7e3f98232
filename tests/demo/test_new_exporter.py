"""Two made-up exporters, added from outside: one with nodes of its own, and one that describes everyone's."""

from dataclasses import dataclass

import pytest

from dashgen.cli import main
from dashgen.demo.inject import describe, parse_fault
from dashgen.demo.rehearsal import labelled_for
from dashgen.demo.sim.declaration import SimulatedExporter
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.faults import IDLE_ALLOCATION, FaultKind
from dashgen.demo.sim.fleet import NodeTarget, SeriesBlock
from dashgen.demo.sim.showcase import showcase
from dashgen.demo.sim.sized import sized
from dashgen.dsl.errors import UsageError
from dashgen.dsl.site import CatalogSettings, Matcher, Site

END = 1_728_000_000


@dataclass(frozen=True)
class AcmeExporter(NodeTarget):
    exporter = "acme"
    own_faults = (IDLE_ALLOCATION, FaultKind("melted", "the chip melts"))
    version: str = "1.0"

    def blocks(self, times, faults):
        for stint in self.machine.stints(times, faults):
            for chip in range(self.machine.devices):
                readings = {
                    "acme_load": stint.use(chip).scaled(0, 100),
                    "acme_melted": bool(stint.fault(chip, "melted")),
                }
                yield SeriesBlock(
                    {"host": self.node, "chip": str(chip), "version": self.version}, stint.times, readings
                )


def add_acme(build, name, devices, version):
    machine = build.machine(name, devices, busy=1, hardware="Acme One")
    build.targets.append(AcmeExporter(build.pod("acme", "acme-exporter", "acme", 9000), machine, version))


def acme_nodes(allotment):
    for name, devices, _ in allotment.nodes("acme"):
        add_acme(allotment.build, name, devices, next(allotment.versions))


def acme_showcase(build):
    add_acme(build, f"acme-{build.cluster}", 2, "1.0")
    build.fault(10, "melted", "acme", f"acme-{build.cluster}", 1)


@dataclass(frozen=True)
class PortExporter(NodeTarget):
    exporter = "ports"
    catalog = "slurm"
    own_faults = (FaultKind("unplugged", "a cable is pulled"),)

    def device_count(self, machine):
        return 2

    def blocks(self, times, faults):
        for stint in self.machine.stints(times, faults):
            for port in range(2):
                plugged = not stint.fault(port, "unplugged")
                yield SeriesBlock({"host": self.node, "port": str(port)}, stint.times, {"port_up": plugged})


def add_ports(build):
    build.targets += (PortExporter(build.pod("ports", "ports", "ports", 9100), each) for each in build.machines)


ACME = SimulatedExporter(AcmeExporter, acme_showcase, 1, acme_nodes, versions=("1.0", "2.0"), default_version="2.0")
PORTS = SimulatedExporter(PortExporter, add_ports, observe_nodes=lambda allotment: add_ports(allotment.build))


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    for each in (PORTS, ACME):  # the observer first, since the order must not matter
        monkeypatch.setitem(EXPORTERS, each.name, each)


def where(fleet, name, value, *labels):
    found = (each for each in fleet.stored(END) if (each.name, each.value) == (name, value))
    return sorted(tuple(each.labels[label] for label in labels) for each in found)


def test_a_sized_fleet_gives_one_its_share_and_shows_the_other_every_node():
    fleet = sized(32, ["ports", "dcgm", "acme"], end=END)
    assert fleet.devices == 32
    assert where(fleet, "acme_melted", 0, "host", "version") == [("acme-01", "2.0")] * 8
    assert set(where(fleet, "port_up", 1, "host")) == {("acme-01",), ("gpu-01",), ("gpu-02",), ("gpu-03",)}
    assert {target.node for target in fleet.targets if target.exporter == "dcgm"} == {"gpu-01", "gpu-02", "gpu-03"}


def test_the_showcase_has_their_nodes_and_faults():
    fleet = showcase(end=END)
    assert where(fleet, "acme_melted", 1, "host", "chip") == [("acme-east", "1"), ("acme-west", "1")]
    nodes = {(each.scrape.labels["cluster"], machine.name) for each in fleet.targets for machine in each.machines}
    assert where(fleet, "port_up", 1, "cluster", "host") == sorted([*nodes] * 2)


def test_they_take_their_own_faults_and_the_shared_ones():
    fleet = sized(200, end=END)
    for spec in ("melted@acme-01:3", "idle-allocation@acme-01:5", "unplugged@npu-02:1", "dead-exporter@ports/gpu-01"):
        fleet = fleet.with_faults(parse_fault(spec, fleet, END - 60))
    assert where(fleet, "acme_melted", 1, "host", "chip") == [("acme-01", "3")]
    assert where(fleet, "acme_load", 0, "host", "chip") == [("acme-01", "5")]
    assert where(fleet, "port_up", 0, "host", "port") == [("npu-02", "1")]
    assert where(fleet, "up", 0, "job") == [("ports",)]
    assert describe(parse_fault("frozen-exporter@acme", fleet, END)) == "frozen-exporter on acme-02 (acme)"
    with pytest.raises(UsageError, match="Its devices are 0 to 1"):
        parse_fault("unplugged@gpu-02:2", fleet, END)


def test_an_exporter_can_take_the_settings_of_another_catalog():
    site = Site(catalogs={"slurm": CatalogSettings((Matcher("team", "=", "hpc"),))})
    fleet = labelled_for(sized(8, ["acme", "ports"], end=END), site)
    assert where(fleet, "port_up", 1, "team") == [("hpc",)] * 2


def test_the_command_offers_them(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        main(["demo", "--help"])
    offered = " ".join(capsys.readouterr().out.split())
    assert "acme: 1.0, 2.0" in offered
    assert "melted" in offered
    assert main(["demo", "--exporter", "ports"]) == 2
    assert "ports can only describe other exporters' nodes" in capsys.readouterr().err
