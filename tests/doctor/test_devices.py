"""Metrics that only some of a target's devices have, from saved scrapes and from a real Prometheus."""

import pytest

from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.sized import sized
from dashgen.dsl.site import Site
from tests.doctor.asking import END, doctor, files, server
from tests.support.prometheus import capture, prometheus
from tests.support.site import only

ECC = "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL"


def gpu(index, *names, model="NVIDIA H100", more=""):
    labels = f'gpu="{index}",UUID="GPU-{index}",modelName="{model}",Hostname="a"{more}'
    return "".join(f"{name}{{{labels}}} 1\n" for name in ("DCGM_FI_DEV_SM_CLOCK", *names))


@pytest.fixture(params=["saved", "live"])
def examine(request, tmp_path):
    def examine(text):
        path = tmp_path / "a.prom"
        path.write_text(text)
        if request.param == "saved":
            return doctor(files(path), only("dcgm"))
        with prometheus(captures=[capture(path)], end=END, span=60) as running:
            return doctor(server(running.url, END), only("dcgm"))

    return examine


def test_a_device_without_a_metric_makes_its_alert_partial(examine):
    twice = gpu(0, ECC, more=',pod="p"') + gpu(0, ECC, more=',pod="q"')  # as many series as there are devices
    diagnosis = examine(twice + gpu(1))
    assert (diagnosis.alerts["GPUUncorrectedECC"], diagnosis.alerts["GPULost"]) == ("partial", "live")
    assert diagnosis.finding("some-devices")["metrics"] == [ECC]


def test_a_fault_a_model_mig_or_a_fallback_explains_the_difference(examine):
    on_one = ("DCGM_FI_DEV_XID_ERRORS", "DCGM_FI_DEV_MEMORY_TEMP", "DCGM_FI_DEV_MEM_COPY_UTIL")
    instances = "".join(gpu(1, ECC, model="NVIDIA L4", more=f',GPU_I_ID="{number}"') for number in "12")
    diagnosis = examine(gpu(0, ECC, *on_one) + instances)
    assert diagnosis.alerts["GPUUncorrectedECC"] == "live"
    assert "some-devices" not in diagnosis.causes


def test_no_healthy_exporter_is_said_to_miss_devices_or_to_have_changed_names():
    with prometheus(sized(32 * len(EXPORTERS), list(EXPORTERS), end=END, span=60)) as running:
        diagnosis = doctor(server(running.url, END), Site())
    wrong = ("some-devices", "names-changed", "labels-changed")
    assert [finding for finding in diagnosis.data["findings"] if finding["cause"] in wrong] == []
