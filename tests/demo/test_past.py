"""What the demo's history holds for the usage, reliability and job pages."""

from dashgen.demo.past import NODES_OF_ONE_JOB, PAST_FAULTS, with_past
from dashgen.demo.sim.sized import sized

END = 1_728_000_000


def test_the_default_fleet_has_every_past_fault_and_none_is_left_to_rehearse():
    fleet = with_past(sized(160, fields="all", end=END))
    assert len(fleet.past_faults) == len(PAST_FAULTS)
    assert all(END - fleet.span < fault.start < fault.end < END - 15 * 60 for fault in fleet.past_faults)
    assert fleet.faults == ()


def test_a_small_fleet_shows_the_past_faults_whose_device_it_has():
    fleet = with_past(sized(16, ["dcgm"], end=END))

    def flagged(minutes_ago):
        flags = (each for each in fleet.stored(END - minutes_ago * 60) if each.name == "DCGM_FI_DEV_ROW_REMAP_FAILURE")
        return [(each.labels["Hostname"], each.labels["gpu"]) for each in flags if each.value]

    assert {fault.node for fault in fleet.past_faults} == {"gpu-01", "gpu-02"}
    assert (flagged(50), flagged(40), flagged(0)) == ([], [("gpu-02", "7")], [])


def test_one_job_always_holds_every_gpu_of_two_nodes():
    fleet = sized(16, ["dcgm"], end=END, same_jobs=NODES_OF_ONE_JOB)
    for time in range(END, END + 6 * 3600, 1800):
        pods = [each.labels["exported_pod"] for each in fleet.stored(time) if each.name == "DCGM_FI_DEV_GPU_UTIL"]
        assert (len(pods), len(set(pods)), len({pod.rpartition("-")[0] for pod in pods})) == (16, 2, 1)
