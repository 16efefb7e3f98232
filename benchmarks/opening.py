"""What it costs Prometheus to answer some queries, one at a time."""

import json
import time
import urllib.parse
import urllib.request
from collections.abc import Iterable
from dataclasses import dataclass

from dashgen.dsl.document import Json
from tests.support.grafana_queries import Query, queries
from tests.support.prometheus import Prometheus
from tests.support.shared import SHARED

PEER = SHARED / "peers" / "nvidia-12239.json"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Cost:
    seconds: float = 0
    samples: int = 0
    peak_samples: int = 0


def opening_queries(model: Json, server: Prometheus | None = None) -> list[Query]:
    """The queries of the open panels, without the variables'. With a `server`, each picker takes its first option."""
    everything = {"instance": "$__all", "gpu": "$__all"}  # the variables of NVIDIA's dashboard
    asked = queries(model, everything, scrape_interval=30, server=server)
    return [query for query in asked if query.kind == "panel" and not query.collapsed]


def cost(server: Prometheus, asked: Iterable[Query]) -> Cost:
    total = Cost()
    for query in asked:
        end = server.end
        when = {"time": end} if query.instant else {"start": end - query.range, "end": end, "step": query.step}
        form = urllib.parse.urlencode({"query": query.expr, "stats": "all", **when}).encode()
        start = time.perf_counter()
        with _DIRECT.open(f"{server.url}/api/v1/{'query' if query.instant else 'query_range'}", form) as reply:
            body = reply.read()
        total.seconds += time.perf_counter() - start
        # The statistics come last; decoding a 50 MB result to reach them would take longer than the query.
        stats, _ = json.JSONDecoder().raw_decode(body.rpartition(b'"stats":')[2].decode())  # warnings may follow
        samples = stats["samples"]
        total.samples += samples["totalQueryableSamples"]
        total.peak_samples = max(total.peak_samples, samples["peakSamples"])
    return total
