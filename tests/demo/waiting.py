"""Waiting for real servers."""

import time

TIMEOUT = 120  # seconds; only a failing test uses them up


def eventually(check):
    deadline = time.monotonic() + TIMEOUT
    while not (result := check()):
        assert time.monotonic() < deadline, f"still false after {TIMEOUT} s"
        time.sleep(0.5)
    return result
