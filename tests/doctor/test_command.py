import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from dashgen.demo.sim import gpu
from dashgen.demo.sim.dcgm_nodes import add_dcgm
from tests.doctor.asking import doctor, files, run, saved
from tests.support.site import only


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dashgen.yaml").write_text("catalogs: {dcgm: {}}\n")


def gpus(folder, **options):
    return saved(folder, lambda build: add_dcgm(build, build.machine("gpu-1", 2, busy=1), **options))[0]


def test_the_report_leads_with_critical_alerts_that_cannot_fire_and_still_exits_0(capsys, tmp_path):
    path = gpus(tmp_path, fields="nine", version="4.9")
    path.write_text(path.read_text().replace("H100", "\x1b[2JH100") + 'DCGM_FI_DEV_GPU_TEMP{gpu="\n')
    status, out, _ = run(capsys, "doctor", "--scrape", path)
    first = out.split("\n\n")[1].splitlines()
    assert status == 0
    assert first[0].startswith("ERROR: dcgm: ")
    assert "Alerts that cannot fire" in first[1]
    assert "GPUUncorrectedECC (critical)" in " ".join(" ".join(first).partition("Panels")[0].split())
    assert any(line.strip().startswith("DCGM_FI_DEV_ROW_REMAP_FAILED, gauge, ") for line in first)
    assert "CLOCKS_EVENT_REASONS" not in out  # 4.9 would not start with it
    assert "Skipped 1 broken line" in out
    assert "\x1b" not in out


@pytest.mark.parametrize("version", ["3.0", "4.8.3", "4.9"])
def test_adding_the_suggested_counters_lines_is_the_whole_fix(tmp_path, version):
    path = gpus(tmp_path, fields="nine", version=version, model=gpu.A100)
    lines = doctor(files(path), only("dcgm")).finding("not-collected")["lines"]
    text = path.read_text()
    labels = next(line for line in text.splitlines() if "{" in line).partition("{")[2].partition("}")[0]
    for name, kind, _ in (line.split(", ") for line in lines if not line.endswith(":")):
        text += f"{name}{{{labels}}} 0\n" if kind != "label" else ""
        text = text.replace('gpu="', f'{name}="x",gpu="') if kind == "label" else text
    path.write_text(text)
    assert "not-collected" not in doctor(files(path), only("dcgm")).causes


def test_no_xid_series_is_healthy_only_where_the_exporter_leaves_it_out(tmp_path):
    path = gpus(tmp_path, version="3.0", model=gpu.A100)
    path.write_text("".join(line for line in path.read_text().splitlines(keepends=True) if "XID" not in line))
    assert doctor(files(path), only("dcgm")).alerts["GPUXidFatal"] == "blind"


def test_an_exporter_that_the_settings_leave_out_is_an_error(tmp_path):
    diagnosis = doctor(files(gpus(tmp_path)), only("slurm"))
    assert diagnosis.finding("catalog-off")["catalog"] == "dcgm"
    assert diagnosis.finding("exporter-not-found")["level"] == "error"
    assert set(diagnosis.alerts.values()) == {"no-exporter"}


def test_a_threshold_for_a_model_that_no_device_is(capsys, tmp_path):
    def report(model):
        alerts = {"GPUTemperatureHigh": {"models": {model: 80}}}
        Path("dashgen.yaml").write_text(json.dumps({"catalogs": {"dcgm": {}}, "alerts": alerts}))
        return " ".join(run(capsys, "doctor", "--scrape", gpus(tmp_path))[1].split())

    assert f"'H100' in GPUTemperatureHigh: did you mean '{gpu.H100.name}'?" in report("H100")
    assert "no series has, so" not in report(gpu.H100.name)


@pytest.mark.parametrize(("model", "cause"), [("NVIDIA GB10", "no-hardware"), ("NVIDIA GB200", "not-collected")])
def test_a_chip_without_memory_of_its_own_is_not_told_to_collect_it(model, cause):
    Path("a.prom").write_text(f'DCGM_FI_DEV_SM_CLOCK{{gpu="0",UUID="GPU-1",modelName="{model}",Hostname="a"}} 1\n')
    findings = doctor(files("a.prom"), only("dcgm")).data["findings"]
    assert {each["cause"] for each in findings if any("_FB_" in name for name in each["metrics"])} == {cause}


def test_gzip_on_standard_input(tmp_path):
    command = [sys.executable, "-m", "dashgen", "doctor", "--json", "--scrape", "-"]
    done = subprocess.run(command, input=gzip.compress(gpus(tmp_path).read_bytes()), capture_output=True, check=True)
    assert json.loads(done.stdout)["exporters"][0]["models"] == [gpu.H100.name]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--scrape", "none.prom"], 1, "cannot read none.prom"),
        (["--scrape", "."], 1, "cannot read ."),
        (["--scrape", "dashgen.yaml"], 1, "holds no samples"),
        (["--scrape", "x", "--tenant", "a"], 2, "go with --prometheus"),
        (["--prometheus", "prometheus:9090"], 2, "base URL"),
        (["--prometheus", "ftp://me:hunter2@x"], 2, "base URL"),
        (["--scrape", "x", "--token", "hunter2"], 2, "PROMETHEUS_TOKEN"),
    ],
)
def test_bad_input_gets_a_message_as_text_and_as_json(capsys, arguments, status, message):
    got, out, error = run(capsys, "doctor", "--json", *arguments)
    assert (got, message in error, message in json.loads(out)["error"]) == (status, True, True)
    assert "hunter2" not in out + error
