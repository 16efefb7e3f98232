"""Our numbers against sinfo and squeue, on a real slurmctld."""

import re
from collections import Counter

import pytest

from tests.exporters.slurm_cluster import observe

pytestmark = pytest.mark.exporters


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return observe(tmp_path_factory.mktemp("slurm"))


def gpus(gres):
    """From text such as gpu:8 or gpu:(null):3(IDX:0-2)."""
    found = re.match(r"gpu:(?:\(null\):)?(\d+)", gres)
    return int(found[1]) if found else 0


def nodes(stage):
    """By name: the state, the GPUs and the allocated ones. sinfo lists a node in each of its partitions."""
    return {name: (state, gpus(total), gpus(used)) for name, _, state, total, used in stage["sinfo"]}


def test_the_cluster_is_the_one_intended(seen):
    assert seen["version"].split()[1] >= "26.05"
    assert seen["faults"]["squeue"] == {"running": 2, "pending": 4}
    assert nodes(seen["faults"]).keys() == {"gpu1", "gpu2", "gpu3", "gpu4", "cpu1"}
    assert [nodes(seen["faults"])[name] for name in ("gpu3", "gpu4")] == [("down", 8, 0), ("drained", 4, 0)]


@pytest.mark.parametrize("name", ["busy", "faults"])
def test_the_headline_is_what_slurm_says(seen, name):
    stage = seen[name]
    states, totals, allocated = zip(*nodes(stage).values(), strict=True)
    assert stage["stats"] == {
        "GPUs": sum(totals),
        "GPUs allocated": sum(allocated),
        "GPUs free": sum(totals) - sum(allocated) if name == "busy" else None,  # no series says which nodes are closed
        "Jobs running": stage["squeue"]["running"],
        "Jobs pending": stage["squeue"]["pending"],
        "Nodes": len(states),
        "Nodes down": states.count("down"),
        "Nodes drained": states.count("drained"),
    }
    assert list(stage["user GPUs"].values()) == [sum(allocated)] == [11]


def test_overlapping_partitions(seen):
    expected = Counter()
    for _, partition, _, total, _ in seen["busy"]["sinfo"]:
        expected[partition.rstrip("*")] += gpus(total)
    assert seen["busy"]["partition GPUs"] == expected


@pytest.mark.parametrize("name", ["busy", "faults"])
def test_a_closed_node_is_not_on_offer(seen, name):
    assert seen[name]["on offer"] == {
        node: total - used
        for node, (state, total, used) in nodes(seen[name]).items()
        if total > used and state not in ("down", "drained")
    }


def test_only_the_faults_raise_alerts(seen):
    assert seen["busy"]["alerts"] == []
    assert seen["faults"]["alerts"] == ["SlurmNodeDown", "SlurmNodeDrained"]
