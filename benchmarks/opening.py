"""What it costs Prometheus to answer some queries, one at a time."""

import json
import time
import urllib.parse
import urllib.request
from collections.abc import Iterable
from dataclasses import dataclass

from tests.support.grafana_queries import Query
from tests.support.prometheus import Prometheus

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Cost:
    seconds: float = 0
    samples: int = 0
    peak_samples: int = 0


def cost(server: Prometheus, queries: Iterable[Query]) -> Cost:
    total = Cost()
    for query in queries:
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
