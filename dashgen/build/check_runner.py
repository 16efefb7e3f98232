"""Runs the checks on each document as it is rendered, in a second process where possible."""

import os
import pickle
import signal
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


class CheckRunner:
    """If the second process is missing or fails, the checks run in this one."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._messages: list[object] = []  # each dashboard with its helper series, then None, then the rules
        self._child: _Child | None = None

    def start_second_process(self) -> None:
        """Forks, because catalogs hold functions and cannot be pickled. The child exits when its pipe closes."""
        if sys.platform != "linux" or threading.active_count() > 1 or len(os.sched_getaffinity(0)) < 2:
            return  # a fork would be unsafe, or gain nothing
        import fcntl

        with suppress(OSError):
            (messages_read, messages_write), (findings_read, findings_write) = _pipe(), _pipe()
            with messages_read, findings_write:
                fcntl.fcntl(messages_write, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
                if pid := os.fork():
                    self._child = _Child(pid, messages_write, findings_read)
                    return
                try:
                    messages_write.close()
                    findings_read.close()
                    pickle.dump(self._check(lambda: pickle.load(messages_read)), findings_write)
                    findings_write.flush()
                finally:
                    os._exit(0)

    def add_dashboard(self, dashboard: DashboardDocument, helpers: RuleDocument) -> None:
        self._send((dashboard, helpers))

    def add_rules(self, rules: Sequence[RuleDocument]) -> None:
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
            with suppress(ProcessLookupError):  # closing its pipe is not enough if an extension's worker holds it too
                os.kill(child.pid, signal.SIGKILL)
            with suppress(OSError), child.findings:
                child.messages.close()
            with suppress(ChildProcessError):
                os.waitpid(child.pid, 0)

    def _send(self, message: object) -> None:
        self._messages.append(message)
        if self._child:
            try:
                pickler = pickle.Pickler(self._child.messages)
                pickler.dispatch_table = {Declared: _reduce_declared}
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


def _reduce_declared(declared: Declared) -> tuple[type[Declared], tuple[object, ...]]:
    """Leaves out the metrics and the tree, which the checks do not read, to keep the pickle small."""
    return Declared, tuple(declared._replace(metrics=(), expr=None))
