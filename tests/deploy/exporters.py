"""One synthetic series for each scrape target, served on loopback, and the labels that a query must give it."""

import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from dashgen.demo.client import api
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.lowered import Context

NODE = "node-7"
NAMESPACE = "tools"
WORKLOAD = {"namespace": "team-a", "pod": "train"}


@dataclass(frozen=True)
class Exporter:
    catalog: str
    pod_labels: dict
    metric: str
    labels: str
    expected: dict
    timestamp: str = ""
    marker: str = ""  # a series that tells this exporter from others with the same names


EXPORTERS = {
    "dcgm": Exporter(
        "dcgm",
        {"app.kubernetes.io/name": "dcgm-exporter"},
        "DCGM_FI_DEV_FB_USED",
        'gpu="0",UUID="GPU-1",Hostname="exporter-x7k2p",namespace="team-a",pod="train",container="main"',
        {"node": NODE, **WORKLOAD},
    ),
    "neuron": Exporter("neuron", {"app": "neuron-monitor"}, "neuron_hardware_info", 'instance_id=""', {"node": NODE}),
    "ascend": Exporter(
        "ascend",
        {"app": "npu-exporter"},
        "npu_chip_info_utilization",
        'id="0",vdie_id="V",namespace="team-a",pod_name="train",container_name="main"',
        {"node": NODE, **WORKLOAD},
        timestamp=str(int(time.time() - 600) * 1000),  # a node whose clock is behind
    ),
    "slurm": Exporter(
        "slurm",
        {"app.kubernetes.io/name": "sunk-syncer"},
        "slurm_node_gpu_total",
        'node="slurm-1"',
        {"node": "slurm-1", "namespace": NAMESPACE},
        marker="slurm_scheduler_dbd_queue 0",
    ),
    "hami-scheduler": Exporter(
        "hami",
        {"app.kubernetes.io/component": "hami-scheduler"},
        "hami_gpu_memory_limit_bytes",
        'node="other-node",device_index="0",device_uuid="GPU-1"',
        {"node": "other-node"},
    ),
    "hami-monitor": Exporter(
        "hami",
        {"app.kubernetes.io/component": "hami-device-plugin"},
        "hami_host_gpu_memory_used_bytes",
        f'node="{NODE}",device_index="0",device_uuid="GPU-1"',
        {"node": NODE},
    ),
}


def _handler(exporter):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")  # Prometheus 3 fails a scrape without it
            self.end_headers()
            sample = f"{exporter.metric}{{{exporter.labels}}} 1 {exporter.timestamp}".strip()
            self.wfile.write(f"{sample}\n{exporter.marker}\n".encode())

        def log_message(self, *arguments):
            pass

    return Handler


@contextmanager
def serving():
    """Yields the `scrape` settings that reach them."""
    with ExitStack() as stack:
        scrape = {}
        for name, exporter in EXPORTERS.items():
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _handler(exporter)))
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
            scrape[name] = {"port": server.server_port, "interval": "1s"}
        yield scrape


def wait_for_targets(url, count):
    deadline = time.monotonic() + 90
    up = []
    while len(up) < count:
        assert time.monotonic() < deadline, f"{len(up)} of {count} targets answered"
        time.sleep(0.2)
        with suppress(DashgenError):  # the server is still starting
            up = api(url, "query", query="count_over_time((up == 1)[30s:1s]) > 1")["result"]


def queried(url, project, name, cluster=""):
    """The labels that the catalog's own query gives the target's series, under the project's settings."""
    exporter = EXPORTERS[name]
    [catalog] = (catalog for catalog in project.catalogs if catalog.name == exporter.catalog)
    [metric] = (metric for metric in catalog.metrics if exporter.metric in (each.name for each in metric.exposed))
    expr = metric.per(*exporter.expected).render(Context(project.site, in_rule=True)).text
    found = [each["metric"] for each in api(url, "query", query=expr)["result"]]
    return [labels for labels in found if labels.pop("cluster", "") == cluster]
