"""`dashgen demo` as a user runs it, with the generated rules and real servers."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from dashgen.cli import main
from dashgen.demo.client import api, request
from tests.demo.waiting import eventually
from tests.push.server import Server
from tests.push.standin import RELEASES, TOKEN
from tests.support.shared import ROOT

SMALL = ("--devices", "8", "--exporter", "dcgm", "--port", "0")


class Demo:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def says(self, pattern):
        def found():
            alive, match = self.process.poll() is None, re.search(pattern, self.output)
            assert match or alive, self.output
            return match

        return eventually(found)

    def url(self, server):
        return self.says(rf"{server} +(http\S+)")[1]

    def type(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def assert_left_nothing(self):
        assert self.process.wait(60) == 0, self.output
        assert "Traceback" not in self.output
        with pytest.raises(ProcessLookupError):
            os.killpg(self.process.pid, 0)
        assert list((self.folder / "tmp").iterdir()) == []


@contextmanager
def demo(folder, *arguments, **environment):
    (folder / "tmp").mkdir()
    own = {name: value for name, value in os.environ.items() if not name.startswith("GRAFANA_")}
    own |= {"TMPDIR": str(folder / "tmp"), "PYTHONPATH": str(ROOT), **environment}
    with (
        (folder / "output").open("wb") as output,
        subprocess.Popen(
            [sys.executable, "-m", "dashgen", "demo", *arguments],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=folder,
            env=own,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background pytest ignores it
        ) as process,
    ):
        try:
            yield Demo(process, folder)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def grafana():
    server = Server(RELEASES["13"])
    yield server
    server.close()


def test_an_injected_fault_reaches_alertmanager_and_its_repair_resolves_it(tmp_path, grafana):
    with demo(tmp_path, *SMALL, "--fault", "xid-79@gpu-01:5", GRAFANA_URL=grafana.url, GRAFANA_TOKEN=TOKEN) as run:
        alertmanager = run.url("Alertmanager")

        def received(device):
            alerts = [alert["labels"] for alert in json.loads(request(f"{alertmanager}/api/v2/alerts"))]
            return [labels for labels in alerts if (labels.get("node"), labels.get("device")) == ("gpu-01", device)]

        run.type(b"overheatin")
        run.says("did you mean 'overheating'")
        run.type(b"\xff\x1b[2J")
        run.type(b"overheating@gpu-01:3\r")
        run.type(b"idle-allocation@gpu-01:6")
        eventually(lambda: "GPUTemperatureHigh" in [labels["alertname"] for labels in received("3")])
        eventually(lambda: "critical" in [labels["severity"] for labels in received("5")])
        run.says(r"FIRING +GPUAllocatedButIdle \[info\] node=gpu-01 device=6")
        assert received("0") == []
        run.says(r"simulated FIRING +GPUTemperatureHigh \[\w+\] node=gpu-01 device=3")
        run.says(r"EXPECT +2: .*GPUTemperatureHigh at about [\d:]+, \w+ after the fault \(its built `for` is \d+m\)")
        run.type(b"repair 2")
        run.says(r"RESOLVED +GPUTemperatureHigh")
        (history,) = api(run.url("Prometheus"), "query", query="count_over_time(up[2h])")["result"]
        assert int(history["value"][1]) > 3600 / 30

        os.killpg(run.process.pid, signal.SIGINT)  # as a terminal sends Ctrl-C
        run.assert_left_nothing()
    assert "All data is simulated" in run.output
    assert "alerts wait at most 10 s" in run.output
    assert "docker run" in run.output
    assert "\x1b" not in run.output
    assert "FAILING" not in run.output
    assert grafana.log == [], "it pushed without being asked"


@pytest.mark.parametrize(("stop", "when"), [(signal.SIGTERM, "Writing the history"), (signal.SIGHUP, "Type a command")])
def test_a_signal_to_the_demo_alone_stops_its_servers(tmp_path, stop, when):
    with demo(tmp_path, *SMALL) as run:
        run.process.stdin.close()
        run.says(when)
        run.process.send_signal(stop)
        run.assert_left_nothing()


def test_it_pushes_when_asked_and_runs_without_alertmanager(tmp_path, grafana):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "prometheus").symlink_to(shutil.which("prometheus"))
    with demo(
        tmp_path, *SMALL, "--real-time", "--grafana", grafana.url, GRAFANA_TOKEN=TOKEN, PATH=str(tmp_path / "bin")
    ) as run:
        groups = api(run.url("Prometheus"), "rules")["groups"]
        assert max(rule.get("duration", 0) for group in groups for rule in group["rules"]) >= 300
        run.type(b"quit")
        run.assert_left_nothing()
    assert "apt install prometheus-alertmanager" in run.output
    created = re.findall(r"created +(\S+)", run.output)
    assert "dashgen-demo-dcgm" in created
    assert all(uid.startswith("dashgen-demo-") for uid in created)
    assert TOKEN not in run.output


def test_the_printed_commands_work_on_the_demo_from_another_folder(tmp_path, grafana):
    (tmp_path / "my site.yaml").write_text("catalogs: {dcgm: {}}\ngrafana: {url: 'https://grafana.example'}")
    environment = {"PATH": "", "PYTHONPATH": str(ROOT), "GRAFANA_TOKEN": TOKEN}

    def typed(line):
        return subprocess.run(shlex.split(line), cwd=tmp_path / "tmp", env=environment, capture_output=True, text=True)

    with demo(tmp_path, *SMALL, "-c", "my site.yaml", "--fault", "xid-79") as run:
        pushed = typed(run.says("GRAFANA_PASSWORD=admin (.+)\n")[1].replace("http://127.0.0.1:3000", grafana.url))
        run.says(r"EXPECT +1: .*GPUXidFatal (by now|at about [\d:]+) \(")
        examined = typed(run.says("Doctor +(.+)\n")[1] + " --json")
        run.type(b"quit")
        run.assert_left_nothing()
    assert pushed.returncode == 0, pushed.stderr
    assert "dashgen-demo-dcgm" in pushed.stdout
    assert "ascend" not in pushed.stdout
    assert "dashgen-dcgm" not in pushed.stdout
    findings = json.loads(examined.stdout)["findings"]
    assert {each["cause"] for each in findings if each["level"] == "error"} == {"not-in-version"}  # it simulates 4.5


def test_a_missing_prometheus_gets_its_install_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["demo"]) == 1
    assert "sudo apt install prometheus" in capsys.readouterr().err


def test_a_port_in_use_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["demo", "--port", str(taken.getsockname()[1])]) == 1
    assert "Choose another port" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--devices", "0"], "from 1 to 16384"),
        (["--devices", "2"], "too few for 7 exporters"),
        (["--exporter", "dcgm=5"], "Choose from 3.0, 3.3"),
        (["--exporter", "tpu"], "is not one of dcgm"),
        (["--exporter", "hami=2.8,2.9"], "Choose one"),
        (["--fault", "xid"], "there is no fault 'xid'"),
        (["--grafana", "grafana"], "--grafana does not start with http"),
    ],
)
def test_bad_usage_exits_2_before_anything_starts(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit) as stopped:
        sys.exit(main(["demo", *arguments]))
    assert stopped.value.code == 2
    assert message in capsys.readouterr().err
