"""Serves each simulated target's /metrics on loopback, for Prometheus to scrape."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from dashgen.demo.servers import LOOPBACK
from dashgen.demo.sim.fleet import Labels, ScrapedSample, SimulatedFleet
from dashgen.dsl.document import Json

NOTICE = "# Simulated by dashgen demo. No hardware was read.\n"
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def exposition(samples: Iterable[ScrapedSample]) -> str:
    """Prometheus's text format, with each metric's samples together."""
    lines: dict[str, list[str]] = {}
    labels: Labels | None = None
    braces = ""
    for sample in samples:
        if sample.labels is not labels:  # neighbours mostly share their labels
            labels = sample.labels
            pairs = ",".join(f'{name}="{value.translate(_ESCAPES)}"' for name, value in labels.items())
            braces = f"{{{pairs}}}" if pairs else ""
        stamp = "" if sample.timestamp is None else f" {round(sample.timestamp * 1000)}"
        lines.setdefault(sample.name, []).append(f"{sample.name}{braces} {sample.value!r}{stamp}\n")
    return NOTICE + "".join(line for family in lines.values() for line in family)


def scrape_configs(fleet: SimulatedFleet, url: str) -> list[Json]:
    """Every target is one path of one server, and is given the labels that it would now have in a cluster."""
    by_honor: dict[bool, list[Json]] = {}
    for number, target in enumerate(fleet.targets):
        labels = {"__metrics_path__": f"/{number}/metrics", **fleet.scrape_at(target, time.time()).labels}
        static = {"targets": [url.removeprefix("http://")], "labels": labels}
        by_honor.setdefault(target.scrape.honor_labels, []).append(static)
    return [
        {"job_name": "simulated-honored" if honor else "simulated", "honor_labels": honor, "static_configs": statics}
        for honor, statics in by_honor.items()
    ]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def serve(current: Callable[[], SimulatedFleet]) -> Iterator[str]:
    """Yields the base URL. `current` is asked at each scrape, since faults come and go."""
    numbers = {f"/{number}/metrics": number for number in range(len(current().targets))}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            fleet = current()
            if self.path == "/":
                rows = (f"{path} {fleet.targets[n].exporter} {fleet.targets[n].node}\n" for path, n in numbers.items())
                self._reply(HTTPStatus.OK, NOTICE + "".join(rows))
            elif self.path not in numbers:
                self._reply(HTTPStatus.NOT_FOUND, "No such target. / lists them.\n")
            elif (samples := fleet.exposed(fleet.targets[numbers[self.path]], time.time())) is None:
                self._reply(HTTPStatus.SERVICE_UNAVAILABLE, "A simulated fault makes this scrape fail.\n")
            else:
                self._reply(HTTPStatus.OK, exposition(samples))

        def _reply(self, status: HTTPStatus, text: str) -> None:
            body = text.encode()
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def handle(self) -> None:
            with suppress(ConnectionError):  # Prometheus gave up, or was stopped
                super().handle()

        def log_message(self, format: str, *args: object) -> None:
            pass

    with _Server((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()
