import signal
import time
import weakref

import pytest

from dashgen.cli.signals import signals_interrupt


class Connection:
    pass


def test_a_signal_that_lands_in_a_finalizer_still_stops_the_program():
    with pytest.raises(KeyboardInterrupt), signals_interrupt():
        weakref.finalize(Connection(), signal.raise_signal, signal.SIGTERM)  # runs at once
        for _ in range(3000):
            time.sleep(0.01)


def test_a_second_signal_does_not_cut_the_clean_up_short():
    cleaned = []
    with pytest.raises(KeyboardInterrupt), signals_interrupt():
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            signal.raise_signal(signal.SIGTERM)
            cleaned.append(True)
    assert cleaned
