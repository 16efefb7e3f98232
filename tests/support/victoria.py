"""A real VictoriaMetrics on a free loopback port."""

import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

from dashgen.demo.client import request
from dashgen.demo.servers import LOOPBACK, free_port
from dashgen.dsl.errors import DashgenError
from tests.support.prometheus import Prometheus


@dataclass(frozen=True)
class Victoria(Prometheus):
    def flush(self):
        """Samples can be read only once they are flushed, and new series a moment later."""
        request(f"{self.url}/internal/force_flush")
        time.sleep(2)


@contextmanager
def victoria_metrics(folder, like, more_flags=()):
    """An empty server that is queried at the same times as the Prometheus `like`."""
    address = f"{LOOPBACK}:{free_port()}"
    flags = [f"-storageDataPath={folder}", f"-httpListenAddr={address}", "-loggerLevel=ERROR"]
    flags += ["-search.disableCache", "-retentionPeriod=100y", "-search.latencyOffset=0s"]
    process = subprocess.Popen(["victoria-metrics", *flags, *more_flags])
    try:
        _wait(f"http://{address}/health")
        yield Victoria(f"http://{address}", like.start, like.end, like.step)
    finally:
        process.kill()
        process.wait()


def _wait(url, tries=600):
    for _ in range(tries - 1):
        try:
            return request(url)
        except DashgenError:
            time.sleep(0.1)
    return request(url)
