"""Hands a build to the checks as it is rendered. They take as long as the rendering, so they may run beside it."""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any, NamedTuple

from dashgen.build.load import Project
from dashgen.checks.finding import Finding
from dashgen.dsl.document import DashboardDocument, Declared, RuleDocument

_PIPE_BYTES = 1 << 20  # room for several dashboards, so that the rendering seldom waits


class _Child(NamedTuple):
    pid: int
    messages: IO[bytes]
    findings: IO[bytes]


class Checker:
    """A second process only saves time. Without its answer, the same checks run in this one."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._messages: list[object] = []  # each dashboard with its helper series, then None, then the rules
        self._child: _Child | None = None

    def start_second_process(self) -> None:
        """It is forked, since catalogs hold functions and cannot be sent. It ends when its pipe is closed."""
        if sys.platform != "linux" or threading.active_count() > 1 or len(os.sched_getaffinity(0)) < 2:
            return  # a fork would be unsafe, or gain nothing
        import fcntl

        with suppress(OSError):
            (receiving, messages), (findings, answering) = _pipe(), _pipe()
            with receiving, answering:
                fcntl.fcntl(messages, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
                if pid := os.fork():
                    self._child = _Child(pid, messages, findings)
                    return
                try:
                    messages.close()
                    findings.close()
                    pickle.dump(self._check(lambda: pickle.load(receiving)), answering)
                    answering.flush()
                finally:
                    os._exit(0)

    def add_dashboard(self, dashboard: DashboardDocument, helpers: RuleDocument) -> None:
        self._send((dashboard, helpers))

    def end_with(self, rules: Sequence[RuleDocument]) -> None:
        self._send(None)
        self._send(rules)

    def findings(self) -> list[Finding]:
        if self._child:
            with suppress(EOFError, pickle.UnpicklingError):
                return list(pickle.load(self._child.findings))
        return self._check(iter(self._messages).__next__)

    def close(self) -> None:
        if child := self._child:
            self._child = None
            with suppress(OSError), child.findings:
                child.messages.close()
            with suppress(ChildProcessError):
                os.waitpid(child.pid, 0)

    def _send(self, message: object) -> None:
        self._messages.append(message)
        if self._child:
            try:
                pickler = pickle.Pickler(self._child.messages)
                pickler.dispatch_table = {Declared: _without_sources}
                pickler.dump(message)
                self._child.messages.flush()
            except Exception:  # the child has ended, or a grafanalib panel holds what cannot be pickled
                self.close()

    def _check(self, receive: Callable[[], Any]) -> list[Finding]:
        from dashgen.checks.build import BuildChecks  # here, so that only the process that checks pays for it

        checks = BuildChecks(self._project.catalogs, self._project.site)
        for dashboard, helpers in iter(receive, None):
            checks.add(dashboard, helpers)
        return checks.finish(receive())


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return open(reading, "rb"), open(writing, "wb")


def _without_sources(declared: Declared) -> tuple[type[Declared], tuple[object, ...]]:
    """The checks read a query's text, and neither the metrics nor the tree that it was made from."""
    return Declared, (declared.origin, declared.unit, (), declared.across_clusters, None, declared.labels)
