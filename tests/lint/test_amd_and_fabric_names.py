"""A name that AMD's exporter or node_exporter serves is no misspelling, and a slip in one is."""

import pytest

from tests.support.shared import reference_table


def unknown(found, names):
    rules = [{"record": f"test:name_{index}", "expr": name} for index, name in enumerate(names)]
    findings = found({"groups": [{"name": "test", "rules": rules}]}, name="rules.json")
    return [finding for finding in findings if finding["check"] == "unknown-metric"]


def test_amds_names_pass_with_their_prefix(found):
    assert unknown(found, [f"amd_{name}" for name in reference_table("amd")]) == []


def test_node_exporters_other_names_pass(found):
    others = ("node_dmi_info", "node_nvme_info", "node_os_info", "node_scrape_collector_duration_seconds")
    assert unknown(found, others) == []


@pytest.mark.parametrize("name", ["amd_gpu_ecc_uncorect_umc", "node_infiniband_symbol_errors_total"])
def test_a_slip_is_found(found, name):
    assert len(unknown(found, [name])) == 1
