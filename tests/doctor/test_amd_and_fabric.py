"""AMD's and node_exporter's captures through init, build and doctor. What is expected comes from reading each."""

import re

import pytest

from dashgen.build.load import assemble
from dashgen.build.pipeline import checked_documents
from dashgen.demo.sim.amd import MI250, MI300X
from dashgen.demo.sim.amd_nodes import add_amd
from dashgen.dsl.site import Site
from tests.doctor.asking import doctor, files, init, run, saved
from tests.support.shared import shared_path
from tests.support.site import only


def diagnosed(catalog, name, folder):
    source = files(shared_path("scrapes", catalog, f"{name}.prom"))
    site = init(source, folder)
    assert list(site.catalogs) == [catalog]
    assert site.cluster_label == "cluster"  # AMD's cluster_name is the same everywhere
    assert catalog in [rules.name for rules in checked_documents(assemble(site)).rules]
    return doctor(source, site)


def problems(diagnosis):
    return {each["cause"] for each in diagnosis.data["findings"] if each["level"] != "note"}


@pytest.mark.parametrize(
    ("name", "version", "live", "blind"),
    [
        ("amd-mi300x-cpx-excerpt", ">=1.3.0", {"Devices", "Utilization", "Memory used"}, {"Power"}),
        ("amd-mi300x-ecc-excerpt", ">=1.4.2", set(), {"Devices", "Utilization", "Memory used", "Power"}),
        ("amd-mi325x-guest-excerpt", ">=1.3.0", {"Utilization"}, {"Devices", "Memory used", "Power"}),
    ],
)
def test_an_amd_excerpt_lacks_only_what_was_cut_from_it(name, version, live, blind, tmp_path):
    found = diagnosed("amd", name, tmp_path)
    assert found.exporters["amd"]["versions"] == [version]
    expected = dict.fromkeys(live, "live") | dict.fromkeys(blind, "blind")
    assert {title: found.panels["dashgen-amd", title] for title in expected} == expected
    assert problems(found) == {"not-collected", "unconfirmed"}


def test_every_metric_to_switch_on_is_named(tmp_path):
    found = diagnosed("amd", "amd-mi300x-cpx-excerpt", tmp_path)
    (finding,) = (each for each in found.data["findings"] if each["cause"] == "not-collected")
    assert "amd_gpu_power_usage" in finding["metrics"]
    assert finding["details"] == [f"missing: {', '.join(finding['metrics'])}"]


@pytest.mark.parametrize(
    ("model", "shares", "version"), [(MI300X, 1, "1.5.1"), (MI300X, 4, "1.5.1"), (MI250, 1, "1.5.1")]
)
def test_a_whole_amd_scrape_has_nothing_to_fix(model, shares, version, tmp_path):
    def node(build):
        add_amd(build, build.machine("n1", 2, shares=shares, busy=1, hardware=model), version=version)

    assert problems(doctor(files(*saved(tmp_path, node)), only("amd"))) == set()


@pytest.mark.parametrize("name", ["node-exporter-infiniband", "node-exporter-infiniband-faults"])
def test_infiniband_has_all_that_is_needed(name, tmp_path):
    found = diagnosed("fabric", name, tmp_path)
    assert {status for alert, status in found.alerts.items() if alert.startswith("Fabric")} == {"live"}
    assert problems(found) == set()


def test_efa_has_states_and_no_counters(tmp_path):
    found = diagnosed("fabric", "node-exporter-infiniband-efa", tmp_path)
    assert (found.alerts["FabricPortDown"], found.alerts["FabricSymbolErrors"]) == ("live", "unconfirmed")
    assert problems(found) == {"unconfirmed"}
    assert "not EFA" in found.text("unconfirmed")


def test_a_host_without_ports_is_no_fabric(tmp_path):
    plain = tmp_path / "plain.prom"
    plain.write_text('node_uname_info{nodename="n1"} 1\nnode_scrape_collector_success{collector="infiniband"} 0\n')
    gpus = saved(tmp_path, lambda build: add_amd(build, build.machine("n1", 1)))
    assert list(init(files(plain, *gpus), tmp_path).catalogs) == ["amd"]
    assert "fabric" not in doctor(files(plain, *gpus), Site()).exporters


def test_the_totals_agree_with_the_findings_and_each_metric_is_named_once(capsys):
    _, out, _ = run(capsys, "doctor", "--scrape", shared_path("scrapes", "amd", "amd-mi325x-guest-excerpt.prom"))
    totals = re.search(r"Panels: .* (\d+) partly blind, (\d+) blind, (\d+) unconfirmed", out)
    for heading, total in zip(("Panels partly blind", "Panels blind", "Panels"), totals.groups(), strict=True):
        assert f"  {heading} ({total}):" in out
    assert "gpu_ecc_uncorrect_total" in out
    assert "amd_gpu_" not in out
