"""Real exporter output, through init, build and doctor. What is expected comes from reading each capture."""

from dataclasses import dataclass, field

import pytest

from dashgen.build.load import assemble
from dashgen.build.pipeline import checked_documents
from dashgen.dsl.site import Site
from dashgen.dsl.version import parse_version
from tests.doctor.asking import doctor, files, init
from tests.support.shared import shared_path


@dataclass
class Expected:
    version: str
    pin: str = ""
    scheme: str = ""
    alerts: dict = field(default_factory=dict)
    panels: dict = field(default_factory=dict)  # of the overview
    causes: tuple = ()  # those about the node's name or a missing endpoint
    missing: tuple = ()
    excused: tuple = ()


CAPTURES = {
    "dcgm-3x-a100-mig": Expected(
        "<3.3.7",
        pin="3.0.4",
        alerts={"GPUTemperatureHigh": "live", "GPURowRemapFailure": "no-hardware", "GPUAllocatedButIdle": "quiet"},
        panels={"Utilization": "live", "Power": "live"},
        causes=("node-is-pod",),
        missing=("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", "DCGM_FI_DEV_CLOCK_THROTTLE_REASONS"),
        excused=("DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_DEV_CLOCKS_EVENT_REASONS", "DCGM_FI_DEV_ROW_REMAP_FAILURE"),
    ),
    "dcgm-3x-t4-k8s": Expected(
        "<3.3.7",
        pin="3.0.4",
        scheme="plain",
        alerts={"GPUAllocatedButIdle": "live", "GPUNVLinkFailing": "no-hardware", "GPURetiredPagesHigh": "blind"},
        causes=("node-is-pod",),
        missing=("DCGM_FI_DEV_RETIRED_DBE",),
        excused=("DCGM_FI_DEV_MEMORY_TEMP", "DCGM_FI_DEV_ROW_REMAP_FAILURE"),
    ),
    "dcgm-4x-h100-k8s-partial": Expected(
        ">=4.4.0 <4.6.0",
        pin="4.4.0",
        scheme="plain",
        alerts={"GPUTemperatureHigh": "live", "GPUXidFatal": "unconfirmed", "GPURowRemapFailure": "blind"},
        panels={"Utilization": "live", "Memory used": "blind"},
        missing=("DCGM_FI_DEV_FB_USED", "DCGM_FI_DEV_CLOCKS_EVENT_REASONS"),
        excused=("DCGM_FI_DEV_RETIRED_DBE", "DCGM_FI_DEV_CLOCK_THROTTLE_REASONS"),
    ),
    "dcgm-4x-l40s": Expected(
        ">=3.3.7 <4.6.0",  # 3.x and 4.x spell the clock reasons differently, so neither may be pinned
        # Only the exporter's own count, which is off here, sees an XID repeat.
        alerts={
            "GPUXidApplication": "partial",
            "GPUMemoryTemperatureHigh": "no-hardware",
            "GPUUncorrectedECC": "blind",
        },
        missing=("DCGM_FI_DEV_ROW_REMAP_PENDING",),
        excused=("DCGM_FI_DEV_XID_ERRORS", "DCGM_FI_DEV_NVLINK_BANDWIDTH_TOTAL"),
    ),
    "dcgm-4x-vgpu": Expected(
        ">=3.3.7 <4.6.0",
        alerts={"GPUTemperatureHigh": "no-hardware", "GPULost": "live"},
        panels={"Utilization": "live", "Power": "no-hardware"},
        excused=("DCGM_FI_DEV_GPU_TEMP", "DCGM_FI_DEV_POWER_USAGE"),
    ),
    "ascend-910-2021-excerpt": Expected(
        "unknown",
        # Neither excerpt has the health status, by which the alerts know each chip.
        alerts={"NPUFaultCodeFatal": "blind", "NPUTemperatureHigh": "blind", "NPUExporterDown": "live"},
        missing=("npu_chip_info_temperature", "npu_chip_info_health_status"),
    ),
    "ascend-910a-2024-excerpt": Expected(
        "unknown",
        alerts={"NPUFaultCodeFatal": "blind", "NPULinkDown": "blind", "NPUHCCSErrors": "no-hardware"},
        missing=("npu_chip_info_health_status",),
    ),
    "hami-2.10-monitor-excerpt": Expected(">=2.9.0", panels={"Devices": "blind"}, causes=("exporter-not-found",)),
    "hami-2.10-scheduler-excerpt": Expected(
        ">=2.9.0",
        panels={"Devices": "live", "Memory allocated": "live", "Cores allocated": "blind"},
        causes=("exporter-not-found",),
        missing=("hami_gpu_core_limit_ratio",),
        excused=("hami_host_gpu_utilization_ratio", "GPUDeviceCoreLimit", "hami_scheduler_is_leader"),
    ),
    "hami-legacy-monitor": Expected("<2.9.0", panels={"Devices": "blind"}, causes=("exporter-not-found",)),
    "hami-legacy-scheduler-excerpt": Expected(
        "<2.9.0",
        panels={"Memory allocated": "blind"},
        causes=("exporter-not-found",),
        missing=("GPUDeviceMemoryLimit",),
        excused=("hami_gpu_memory_limit_bytes",),
    ),
    "neuron-inf1-xlarge": Expected(
        ">=2.5.0",
        pin="2.5.0",
        alerts={"NeuronHardwareError": "live", "NeuronDeviceLost": "live"},
        panels={"Devices": "live", "Utilization": "live"},
    ),
}


def test_every_capture_has_an_expectation():
    assert {path.stem for path in shared_path("scrapes").glob("*.prom")} == set(CAPTURES)


@pytest.mark.parametrize("name", CAPTURES)
def test_init_build_and_doctor(name, tmp_path):
    expected, catalog = CAPTURES[name], name.partition("-")[0]
    source = files(shared_path("scrapes", f"{name}.prom"))
    assert init(source, tmp_path).catalog(catalog).version is None
    site = init(source, tmp_path, pin_version=True)
    assert list(site.catalogs) == [catalog]
    assert site.catalog(catalog).version == (parse_version(expected.pin) if expected.pin else None)
    assert catalog in [rules.name for rules in checked_documents(assemble(site)).rules]

    diagnosis = doctor(source, site)
    assert diagnosis.exporters[catalog]["versions"] == [expected.version]
    assert diagnosis.exporters[catalog]["label_schemes"] == ([expected.scheme] if expected.scheme else [])
    assert {alert: diagnosis.alerts[alert] for alert in expected.alerts} == expected.alerts
    assert {title: diagnosis.panels[f"dashgen-{catalog}", title] for title in expected.panels} == expected.panels
    about_data = {
        "not-collected",
        "some-devices",
        "not-in-version",
        "unconfirmed",
        "no-workload-labels",
        "no-hardware",
        "healthy-or-idle",
    }
    assert set(diagnosis.causes) - about_data == set(expected.causes)
    missing = diagnosis.finding("not-collected")["metrics"] if "not-collected" in diagnosis.causes else []
    assert set(expected.missing) <= set(missing)
    assert not set(expected.excused) & set(missing)


def test_a_vendor_that_is_not_run_blinds_no_line_of_the_fleets_graphs():
    found = doctor(files(shared_path("scrapes/dcgm-4x-l40s.prom")), Site())
    assert found.panels["dashgen-fleet", "Power over time"] == "live"
    assert [f["level"] for f in found.data["findings"] if f["cause"] == "exporter-not-found"] == ["note"]


def test_an_unknown_name_without_a_node_label_is_reported(tmp_path):
    path = tmp_path / "more.prom"
    path.write_bytes(shared_path("scrapes/dcgm-4x-l40s.prom").read_bytes() + b"\nDCGM_FI_DEV_NOVELTY 1\n")
    assert "DCGM_FI_DEV_NOVELTY" in doctor(files(path), Site()).finding("unknown-metric")["metrics"]
