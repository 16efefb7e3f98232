"""What `dashgen push` prints: results on stdout; progress, waits and notes on stderr."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import TextIO, get_args

from dashgen.cli.push_diff import diff_lines
from dashgen.dsl.document import Json
from dashgen.dsl.errors import printable
from dashgen.push.steps import Action, Listener, PushPlan, PushReport, PushStep

_DONE = {"create": "created", "update": "updated", "delete": "deleted"}


class Console(Listener):
    def __init__(self, *, dry_run: bool, quiet: bool) -> None:
        self.url = ""
        self._dry_run = dry_run
        self._quiet = quiet
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and not os.environ.get("CI")
        self._uid_width = 0

    def start(self, url: str) -> None:
        self.url = url
        self._progress(f"connecting to {url}")

    def working(self, activity: str, number: int, total: int) -> None:
        self._progress(f"[{number}/{total}] {activity}")

    def waiting(self, reason: str, seconds: float) -> None:
        self._write(f"{reason}; trying again in {seconds:.0f} s", sys.stderr)

    def planned(self, plan: PushPlan) -> None:
        self._uid_width = max((len(step.uid) for step in plan.steps), default=0)
        for note in plan.notes:
            self._write(f"note: {note}", sys.stderr)
        new = " (new)" if plan.destination.missing else ""
        self._result(f'Plan for {self.url}, folder "{plan.destination.path}"{new}: {_tally(_actions(plan.steps))}')
        if self._dry_run:
            for step in plan.steps:
                self._step(step.action, step)
                for line in diff_lines(step.differences):
                    self._result(f"    {line}")

    def finished(self, step: PushStep) -> None:
        self._step(_DONE.get(step.action, step.action), step)
        for path in step.backups:
            self._result(f"    Grafana's copy is in {path}")

    def summarise(self, report: PushReport) -> None:
        if self._dry_run:
            self._result("Dry run: nothing was written.")
        else:
            tally = _tally(_DONE.get(action, action) for action in _actions(report.steps))
            self._result(f"{'Done' if report.ok else 'Incomplete'}: {tally}")

    def clear(self) -> None:
        self._progress("")

    def _step(self, word: str, step: PushStep) -> None:
        reason = f": {step.reason}" if step.reason else ""
        self._result(f"  {word:<9}  {step.uid:<{self._uid_width}}  {step.title}{reason}")

    def _result(self, line: str) -> None:
        if not self._quiet:
            self._write(line, sys.stdout)

    def _write(self, line: str, stream: TextIO) -> None:
        self.clear()
        print(printable(line), file=stream, flush=True)  # flushed, so that a killed job's log is true

    def _progress(self, text: str) -> None:
        if self._live:
            width = shutil.get_terminal_size().columns - 1
            print(f"\r\x1b[K{printable(text)[:width]}", end="", file=sys.stderr, flush=True)


def as_json(report: PushReport | None, url: str, dry_run: bool, error: str) -> Json:
    steps = report.steps if report else ()
    counts = Counter(_actions(steps))
    return {
        "ok": bool(report and report.ok),
        "dry_run": dry_run,
        "url": url or None,
        "folder": report.plan.destination.path if report else None,
        "error": error or None,
        "notes": report.plan.notes if report else [],
        "counts": {action: counts[action] for action in get_args(Action)},
        "dashboards": [
            {
                "uid": step.uid,
                "title": step.title,
                "action": step.action,
                "reason": step.reason,
                "backups": [str(path) for path in step.backups],
                "differences": [asdict(difference) for difference in step.differences],
            }
            for step in steps
        ],
    }


def _actions(steps: Iterable[PushStep]) -> list[str]:
    return sorted((step.action for step in steps), key=get_args(Action).index)


def _tally(words: Iterable[str]) -> str:
    return ", ".join(f"{count} {word}" for word, count in Counter(words).items()) or "no dashboards"
