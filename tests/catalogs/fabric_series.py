"""Series as node_exporter serves them under kube-prometheus-stack, as (name, labels, value)."""

GIGABIT = 1.25e8  # in bytes
COUNTERS = ("link_downed", "symbol_error", "local_link_integrity_errors", "excessive_buffer_overrun_errors")


def target(number=1, **more):
    pod = {"namespace": "monitoring", "pod": f"exporter-{number}", "container": "node-exporter"}
    return {"job": "node-exporter", "instance": f"10.0.0.{number}:9100", **pod, **more}


def host(name="n1", at=None, works=1):
    """No `name`: the uname collector is off."""
    at = at or target()
    named = [("node_uname_info", {**at, "nodename": name}, 1)] if name else []
    return [("up", at, 1), ("node_scrape_collector_success", {**at, "collector": "infiniband"}, works), *named]


def adapter(index, state=4, gigabits=400, at=None, hca_type="MT4129", board="A", port="1", **counters):
    own = {**(at or target()), "device": f"mlx5_{index}"}
    rate = (lambda now: gigabits(now) * GIGABIT) if callable(gigabits) else gigabits * GIGABIT
    readings = {"state_id": state, "rate_bytes_per_second": rate}
    readings |= {f"{name}_total": counters.get(name, 0) for name in COUNTERS}
    info = [("node_infiniband_info", {**own, "hca_type": hca_type, "board_id": board}, 1)] if port == "1" else []
    return [*info, *((f"node_infiniband_{name}", {**own, "port": port}, value) for name, value in readings.items())]
