"""Stops a long-running command in good order."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

_RETRY_SECONDS = 0.05


@contextmanager
def signals_interrupt() -> Iterator[None]:
    """Make SIGTERM and SIGHUP unwind as Ctrl-C does, and keep a second signal from cutting the clean-up short."""
    stopping = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    received: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        if not received:
            received.append(number)
            raise KeyboardInterrupt

    def retry_if_dropped(dropped: "sys.UnraisableHookArgs") -> None:
        """Python drops what is raised in a finalizer, such as one that closes a connection."""
        if received and dropped.exc_type is KeyboardInterrupt:
            Timer(_RETRY_SECONDS, send_again).start()
        else:
            hook_before(dropped)

    def send_again() -> None:
        signal.raise_signal(received.pop())

    before = {number: signal.getsignal(number) for number in stopping}
    hook_before, sys.unraisablehook = sys.unraisablehook, retry_if_dropped
    for number in stopping:
        if before[number] != signal.SIG_IGN:  # under nohup, a hangup stays ignored
            signal.signal(number, interrupt)
    try:
        yield
    finally:
        sys.unraisablehook = hook_before
        for number, handler in before.items():
            signal.signal(number, handler)
