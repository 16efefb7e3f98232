"""Waiting for real servers."""

import time

PATIENCE = 120  # seconds; only a failing test uses them up


def eventually(check):
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, f"still false after {PATIENCE} s"
        time.sleep(0.5)
    return result
