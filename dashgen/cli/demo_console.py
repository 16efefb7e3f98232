"""The terminal of a running demo: alerts as they fire and resolve, and commands that inject and repair faults."""

import os
import select
import shlex
import sys
import time
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from dashgen.demo.forecast import HORIZON, ExpectedAlert
from dashgen.demo.inject import describe
from dashgen.demo.rehearsal import SHORT_FOR, hidden_by
from dashgen.demo.servers import ALERTMANAGER, LOOPBACK, write_yaml
from dashgen.demo.session import Session
from dashgen.demo.sim.exporters import fault_kinds
from dashgen.demo.sim.faults import Fault
from dashgen.demo.watch import AlertChange
from dashgen.dsl.duration import format_duration
from dashgen.dsl.errors import DashgenError, UsageError, printable
from dashgen.inputs.text import decode_text

MOST_LINES = 20  # of alerts at once, and of nodes
MOST_EXPECTED = 3  # alerts named for one fault
LONGEST_COMMAND = 4096  # bytes
_PLACE_LABELS = ("node", "device", "pod", "instance")
_HELP = """Type a command and press Enter:
  KIND[@PLACE]    inject a fault, as in xid-79, overheating@ascend or lost-device@gpu-01:3
  repair [N]      end every fault, or the one numbered N
  faults, nodes   list the kinds of fault, or the nodes
  status          list the faults and alerts of this moment
  quit            stop everything, as Ctrl-C does"""


def say(text: str = "") -> None:
    print("\n".join(map(printable, text.split("\n"))), flush=True)


class DemoConsole:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._typed = b""
        self._backdated = session.fleet.faults  # their age is the demo's choice, and not an alert's delay
        self._forecasts: list[tuple[Fault, Future[list[ExpectedAlert]]]] = []
        self._input_open = sys.stdin is not None

    def introduce(self, real_time: bool, grafana_url: str, settings: Path, datasource: str) -> None:
        session = self._session
        alertmanager = session.alertmanager.url if session.alertmanager else f"not on PATH. {ALERTMANAGER.install}"
        say(f"\nPrometheus    {session.prometheus.url}  (an hour of simulated history, then live scrapes)")
        say(f"Alertmanager  {alertmanager}")
        say(f"Exporters     {session.exporters_url}")
        if grafana_url:
            say(f"Grafana       {grafana_url}  (add the Prometheus above as a data source, and choose it on the page)")
        else:
            self._explain_grafana(settings, datasource)
        say(f"Doctor        {_command('doctor', settings, '--prometheus', session.prometheus.url)}")
        if real_time:
            say("\nAlerts keep their own waits, which start now: expect minutes between a fault and its alert.")
        else:
            say(f"\nFor rehearsal, alerts wait at most {SHORT_FOR} s (`for`); info alerts only on a node with a fault.")
            say("--real-time keeps the real waits. EXPECT lines say when each fault's first alerts will fire.\n")
        say(_HELP + "\n")
        for fault in session.fleet.faults:
            self._show_active(fault)
            self._start_forecast(fault)

    def _explain_grafana(self, settings: Path, datasource: str) -> None:
        path = self._session.folder / "grafana-datasource.yaml"
        source = {"name": datasource, "type": "prometheus", "access": "proxy", "isDefault": True}
        source |= {"url": self._session.prometheus.url, "jsonData": {"timeInterval": "30s"}}
        write_yaml(path, {"apiVersion": 1, "datasources": [source]})
        path.chmod(0o644)  # Grafana's container runs as another user
        mount = shlex.quote(f"{path}:/etc/grafana/provisioning/datasources/demo.yaml:ro")
        say("Grafana       none given (--grafana URL). To start one and fill it, in another terminal:")
        say(f"  docker run -d --rm --network host -e GF_SERVER_HTTP_ADDR={LOOPBACK} -v {mount} grafana/grafana")
        push = _command("push", settings, "--url", f"http://{LOOPBACK}:3000")
        say(f"  GRAFANA_TOKEN= GRAFANA_USER=admin GRAFANA_PASSWORD=admin {push}")

    def attend(self) -> None:
        """Returns when the user types quit."""
        while True:
            self._show(self._session.poll())
            self._show_forecasts()
            for line in self._read_lines(1):
                if line in ("quit", "exit"):
                    return
                try:
                    self._obey(line.split())
                except UsageError as error:
                    say(f"{error}")

    def _read_lines(self, wait: float) -> list[str]:
        if not (self._input_open and _in_foreground()):
            time.sleep(wait)
            return []
        try:
            if not select.select([sys.stdin], [], [], wait)[0]:
                return []
            chunk = os.read(sys.stdin.fileno(), LONGEST_COMMAND)
        except (OSError, ValueError):
            chunk = b""
        self._input_open = bool(chunk)  # the end of input is no reason to stop: a script may have started us
        *lines, rest = (self._typed + (chunk or b"\n")).split(b"\n")
        self._typed = rest[:LONGEST_COMMAND]
        return [decode_text(line).strip() for line in lines]

    def _obey(self, words: list[str]) -> None:
        session = self._session
        match words:
            case []:
                pass
            case ["help" | "?"]:
                say(_HELP)
            case ["faults"]:
                for name, by_exporter in fault_kinds().items():
                    say(f"  {name:<24} {next(iter(by_exporter.values())).summary} ({', '.join(by_exporter)})")
            case ["nodes"]:
                self._list_nodes()
            case ["status"]:
                say(f"Simulated faults: {len(session.active_faults)}. Alerts firing: {len(session.watcher.firing)}.")
                for fault in session.active_faults:
                    self._show_active(fault)
                self._show(list(session.watcher.firing.values()))
            case ["repair", *numbers]:
                self._repair(numbers)
            case [spec]:
                fault = session.inject(spec)
                self._event("FAULT", f"{self._number(fault)}: {describe(fault)}")
                self._start_forecast(fault)
                if hiding := hidden_by(fault, session.fleet, fault.start):
                    say(f"  {describe(hiding)} may hide this fault until that is repaired.")
            case _:
                raise UsageError("that is no command. A fault has no spaces, as in xid-79@gpu-01:3. Type help for more")

    def _show_active(self, fault: Fault) -> None:
        self._event("FAULT", f"{self._number(fault)}: {describe(fault)}, since {_clock(fault.start)}")

    def _start_forecast(self, fault: Fault) -> None:
        self._forecasts.append((fault, self._session.forecast(fault)))
        say("  Working out which alerts it will raise. The EXPECT line can take a few minutes.")

    def _show_forecasts(self) -> None:
        while self._forecasts and self._forecasts[0][1].done():
            fault, future = self._forecasts.pop(0)
            try:
                text = "; ".join(self._expectation(fault, alert) for alert in future.result()[:MOST_EXPECTED])
            except DashgenError as error:
                text = f"unknown, since the rules could not be run ahead: {error}"
            self._event("EXPECT", f"{self._number(fault)}: {text or f'no alert within {_rounded(HORIZON)}'}")

    def _expectation(self, fault: Fault, alert: ExpectedAlert) -> str:
        wait = self._session.built_wait(alert.name)
        built = f"its built `for` is {format_duration(round(wait * 1000))}" if wait else "it has no `for`"
        when = f"at about {_clock(alert.time)}"
        if fault not in self._backdated:
            when += f", {_rounded(alert.time - fault.start)} after the fault"
        elif alert.time <= time.time():
            when = "by now"
        return f"{alert.name} {when} ({built})"

    def _number(self, fault: Fault) -> int:
        return self._session.fleet.faults.index(fault) + 1

    def _repair(self, numbers: Sequence[str]) -> None:
        active = {str(self._number(fault)): fault for fault in self._session.active_faults}
        if not active or not active.keys() >= set(numbers):
            raise UsageError(f"there is no such fault to repair. Active now: {', '.join(active) or 'none'}")
        chosen = {number: active[number] for number in numbers or active}
        self._session.repair(list(chosen.values()))
        self._forecasts = [(fault, future) for fault, future in self._forecasts if fault not in chosen.values()]
        for number, fault in chosen.items():
            self._event("REPAIRED", f"{number}: {describe(fault)}")

    def _list_nodes(self) -> None:
        names: dict[str, list[str]] = {}
        for target in self._session.fleet.targets:
            names.setdefault(target.exporter, []).extend([target.node, *(machine.name for machine in target.machines)])
        for exporter, listed in names.items():
            nodes = list(dict.fromkeys(listed))
            more = f" and {len(nodes) - MOST_LINES} more" if len(nodes) > MOST_LINES else ""
            say(f"  {exporter:<7} {' '.join(nodes[:MOST_LINES])}{more}")

    def _show(self, changes: Sequence[AlertChange]) -> None:
        for state, labels, text in sorted(changes, key=_urgency)[:MOST_LINES]:
            severity = f" [{labels['severity']}]" if "severity" in labels else ""
            place = "".join(f" {name}={labels[name]}" for name in _PLACE_LABELS if name in labels)
            self._event(state.upper(), f"{labels['alertname']}{severity}{place}{f': {text}' if text else ''}")
        if len(changes) > MOST_LINES:
            say(f"and {len(changes) - MOST_LINES} more: see {self._session.prometheus.url}/alerts")

    def _event(self, word: str, text: str) -> None:
        say(f"{_clock(time.time())} simulated {word:<9} {text}")


def _command(name: str, settings: Path, *options: str) -> str:
    """For another terminal, which may be in another folder, and after `make demo` has no dashgen on PATH."""
    return shlex.join([sys.executable, "-m", "dashgen", name, *options, "-c", str(settings)])


def _urgency(change: AlertChange) -> tuple[int, list[str]]:
    rank = {"warning": 1, "info": 2}.get(change.labels.get("severity", ""), 0)
    return rank, [change.labels.get(name, "") for name in ("alertname", *_PLACE_LABELS)]


def _rounded(seconds: float) -> str:
    unit = 5 if seconds < 120 else 60
    return format_duration(max(1, round(seconds / unit)) * unit * 1000)


def _clock(when: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(when))


def _in_foreground() -> bool:
    """A background job that reads its terminal is stopped by the shell."""
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except (OSError, ValueError):  # a pipe or a file
        return True
