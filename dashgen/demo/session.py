"""One run of the demo: the fleet's endpoints, Prometheus and Alertmanager, started together and stopped together."""

import math
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from dashgen.demo import endpoints, servers
from dashgen.demo.backfill import backfill, end_vanished
from dashgen.demo.forecast import ExpectedAlert, forecast
from dashgen.demo.inject import parse_fault
from dashgen.demo.rehearsal import faulty_nodes, with_short_waits
from dashgen.demo.replay import Replay
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import SimulatedFleet, time_steps
from dashgen.demo.watch import AlertChange, Watcher
from dashgen.dsl.document import Json
from dashgen.dsl.duration import seconds

DISCOVERY_SECONDS = 5  # Prometheus takes up new targets this long after a reload
PROGRESS_SECONDS = 15


@dataclass(frozen=True)
class DemoSetup:
    fleet: SimulatedFleet
    groups: Sequence[Json]  # of rules
    inhibit_rules: Sequence[Json] = ()
    interval: int = 5  # seconds between scrapes
    port: int = 0  # Prometheus's
    real_time: bool = False  # keep the alerts' own waits


def scrape_interval(devices: int) -> int:
    """As short as one Python process can keep up with."""
    return 5 if devices <= 512 else 15 if devices <= 2048 else 60


def _occasional_progress(progress: Callable[[str], None]) -> Callable[[int, int], None]:
    """A large fleet's rules take minutes, which in silence looks like a hang."""
    said = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal said
        if time.monotonic() - said >= PROGRESS_SECONDS:
            said = time.monotonic()
            progress(f"  {done} of {total} rules")

    return report


class Session:
    def __init__(self, setup: DemoSetup, stack: ExitStack) -> None:
        self.fleet = setup.fleet
        self._setup = setup
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dashgen-demo-")))
        self.exporters_url = stack.enter_context(endpoints.serve(lambda: self.fleet))
        self.alertmanager = None
        if servers.ALERTMANAGER.find():
            # The receiver has no integration, so nobody is ever notified.
            config = {"route": {"receiver": "nobody", "group_by": ["alertname"]}, "receivers": [{"name": "nobody"}]}
            serving = servers.alertmanager(
                self.folder / "alertmanager", config | {"inhibit_rules": list(setup.inhibit_rules)}
            )
            self.alertmanager = stack.enter_context(serving)
        # Alerts that fire before Prometheus has discovered Alertmanager would otherwise be sent a minute late.
        flags = [f"--rules.alert.resend-delay={setup.interval}s"]
        self.prometheus = stack.enter_context(servers.prometheus(self.folder / "prometheus", setup.port, flags))
        self.watcher = Watcher(self.prometheus.url, self.alertmanager.url if self.alertmanager else "")
        self._replay = Replay(self.prometheus.url, self._groups())
        self._replay_end: float | None = None
        self._history_end: float | None = None
        self._scraped_by = math.inf
        self._loaded: tuple[list[Json], Json] | None = None
        self._forecaster, self._stopping = ThreadPoolExecutor(1), Event()
        stack.callback(self._forecaster.shutdown, cancel_futures=True)
        stack.callback(self._stopping.set)

    def go_live(self, progress: Callable[[str], None]) -> None:
        url, fleet = self.prometheus.url, self.fleet
        progress("Writing the history")
        backfill(url, fleet)
        progress("Evaluating the rules over it")
        self._replay.advance(fleet.times, _occasional_progress(progress))
        self._replay.end_alerts(fleet.end + 0.001)
        # Cover the time that all this took. Starting at the last stored time marks what has ended since as stale.
        stored = fleet.end
        if len(missed := time_steps(stored, time.time(), fleet.step)) > 1:
            backfill(url, fleet, missed)
            self._replay.advance(missed[1:], alerts=False)
            stored = missed[-1]
        now = time.time() // 1
        backfill(url, fleet, [*time_steps(stored, now, fleet.step), now])
        self._reconfigure()
        self._replay_end = stored
        self._history_end, self._scraped_by = now, time.time() + DISCOVERY_SECONDS + self._setup.interval

    def _groups(self) -> list[Json]:
        setup = self._setup
        return (
            list(setup.groups)
            if setup.real_time
            else with_short_waits(setup.groups, setup.interval, faulty_nodes(self.fleet))
        )

    def _reconfigure(self) -> None:
        """A fault can change the rules' waits, and a restart changes a target's labels."""
        groups, config = self._groups(), self._config()
        if (groups, config) != self._loaded:
            servers.write_yaml(self.folder / "rules.yaml", {"groups": groups})
            self.prometheus.reconfigure(config)
            self._loaded = groups, config

    def _config(self) -> Json:
        every = f"{self._setup.interval}s"
        alertmanagers = [self.alertmanager.url.removeprefix("http://")] if self.alertmanager else []
        return {
            "global": {"scrape_interval": every, "scrape_timeout": every, "evaluation_interval": every},
            "rule_files": ["../rules.yaml"],
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": alertmanagers}]}]},
            "scrape_configs": endpoints.scrape_configs(self.fleet, self.exporters_url),
        }

    @property
    def active_faults(self) -> list[Fault]:
        return [fault for fault in self.fleet.faults if fault.active(time.time())]

    def inject(self, spec: str) -> Fault:
        fault = parse_fault(spec, self.fleet, time.time())
        self.fleet = self.fleet.with_faults(fault)
        self._reconfigure()
        return fault

    def forecast(self, fault: Fault) -> Future[list[ExpectedAlert]]:
        """Works out in the background which alerts the fault will raise, and when."""
        arguments = self.fleet, fault, self._groups(), time.time() // 1 + 1, self._setup.interval, self._stopping
        return self._forecaster.submit(forecast, *arguments)

    def built_wait(self, alert: str) -> float:
        """The alert's `for` as it was built, with the site's overrides, in seconds."""
        rules = (rule for group in self._setup.groups for rule in group["rules"])
        return min(seconds(rule.get("for", "")) for rule in rules if rule.get("alert") == alert)

    def repair(self, faults: Sequence[Fault]) -> None:
        now = time.time()
        ended = tuple(replace(fault, end=now) if fault in faults else fault for fault in self.fleet.faults)
        self.fleet = replace(self.fleet, faults=ended)

    def poll(self) -> list[AlertChange]:
        """Call about once a second. Raises if a server has stopped."""
        for server in filter(None, (self.prometheus, self.alertmanager)):
            server.check()
        if self._history_end is not None and time.time() > self._scraped_by:
            end_vanished(self.prometheus.url, self.fleet, self._history_end, time.time())
            self._history_end = None
        if self._replay_end is not None and self.watcher.all_evaluated:
            self._replay.end_abandoned(self._replay_end, time.time())
            self._replay_end = None
        return self.watcher.changes()


@contextmanager
def running(setup: DemoSetup, progress: Callable[[str], None] = lambda _: None) -> Iterator[Session]:
    with ExitStack() as stack:
        session = Session(setup, stack)
        session.go_live(progress)
        yield session
