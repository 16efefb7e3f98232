"""The rules under real rulers that run by the clock."""

import json
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from dashgen.demo import endpoints, servers
from dashgen.demo.backfill import backfill, write_blocks
from dashgen.demo.client import api, request
from dashgen.demo.inject import backdated, parse_fault
from dashgen.demo.rehearsal import faulty_nodes, with_short_waits
from dashgen.demo.replay import replay
from dashgen.demo.sim.fleet import SeriesBlock
from dashgen.demo.sim.sized import sized
from dashgen.dsl.errors import DashgenError
from tests.demo.waiting import eventually
from tests.support.prometheus import Prometheus
from tests.support.site import build, only, rule_groups
from tests.support.victoria import victoria_metrics

INTERVAL = 5
GROUPS = rule_groups(build(only("dcgm")))
FIRING = 'ALERTS{alertstate="firing"}'


def faulty_fleet(*kinds):
    """Half an hour of one node with these faults, each over 10 minutes old, and of one whose exporter is dead."""
    fleet = sized(16, ["dcgm"], fields="all", end=time.time() // 1, span=1800, step=60)
    for spec in (*(f"{kind}@gpu-01" for kind in kinds), "dead-exporter@gpu-02"):
        fleet = fleet.with_faults(backdated(parse_fault(spec, fleet, fleet.end - 600)))
    return fleet


def scraping(fleet, url):
    every = f"{INTERVAL}s"
    return {
        "global": {"scrape_interval": every, "scrape_timeout": every},
        "scrape_configs": endpoints.scrape_configs(fleet, url),
    }


def ruling(folder, groups):
    servers.write_yaml(folder / "rules.yaml", {"groups": [group | {"interval": f"{INTERVAL}s"} for group in groups]})
    return {"rule_files": [str(folder / "rules.yaml")]}


def active_alerts(url, state="firing"):
    alerts = json.loads(request(f"{url}/api/v1/alerts"))["data"]["alerts"]
    return [alert for alert in alerts if alert["state"] == state and alert["labels"]["severity"] != "info"]


def identities(alerts):
    return sorted(sorted(each for each in alert["labels"].items() if each[0] != "alertgroup") for alert in alerts)


def test_a_restart_of_prometheus_pages_nobody_again(tmp_path):
    fleet = faulty_fleet("xid-79", "row-remap-failure", "lost-device", "overheating")
    expected = ["DCGMExporterDown", "GPULost", "GPURowRemapFailure", "GPUTemperatureHigh", "GPUXidFatal"]
    folder = tmp_path / "prometheus"
    with servers.prometheus(folder) as server:  # the past, as a Prometheus that has run all along would hold it
        backfill(server.url, fleet)
        replay(server.url, GROUPS, fleet.times)
        for alert in api(server.url, "query", query=FIRING, time=fleet.end)["result"]:
            labels = {name: value for name, value in alert["metric"].items() if name not in ("__name__", "alertstate")}
            write_blocks(server.url, [SeriesBlock(labels, [fleet.end], {"ALERTS_FOR_STATE": fleet.end - 900})], [])

    route = {"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}]}
    with servers.alertmanager(tmp_path / "am", route) as manager, endpoints.serve(lambda: fleet) as exporters:
        config = scraping(fleet, exporters) | ruling(tmp_path, GROUPS)
        config["alerting"] = {"alertmanagers": [{"static_configs": [{"targets": [manager.url.split("//")[1]]}]}]}

        def received(since):
            """Alertmanager keeps an alert's start only while the alert has not resolved in between."""
            alerts = json.loads(request(f"{manager.url}/api/v2/alerts"))
            fresh = {a["labels"]["alertname"]: a for a in alerts if a["updatedAt"] > since.get(a["fingerprint"], "")}
            return fresh if fresh.keys() >= set(expected) else None

        runs = []
        for _ in range(2):
            sent = {alert["fingerprint"]: alert["updatedAt"] for run in runs for alert in run.values()}
            with servers.prometheus(folder, flags=["--rules.alert.resend-delay=20s"], config=config):
                runs.append(eventually(lambda sent=sent: received(sent)))
    before, after = ({name: (run[name]["fingerprint"], run[name]["startsAt"]) for name in expected} for run in runs)
    assert after == before


@contextmanager
def vmalert(folder, url):
    address = f"{servers.LOOPBACK}:{servers.free_port()}"
    flags = [f"-rule={folder / 'rules.yaml'}", f"-datasource.url={url}", f"-remoteWrite.url={url}"]
    flags += [f"-httpListenAddr={address}", "-notifier.blackhole", "-rule.evalDelay=5s", "-loggerLevel=ERROR"]
    process = subprocess.Popen(["vmalert", *flags])
    try:
        eventually(lambda: answers(f"http://{address}/health"))
        yield f"http://{address}"
    finally:
        process.kill()
        process.wait()


def answers(url):
    try:
        return request(url) is not None
    except DashgenError:
        return False


def copy_helper_series(source, target, times):
    for series in api(source, "query", query='{__name__=~"dashgen:.+"}[1h]', time=times[-1])["result"]:
        name, stamps = series["metric"].pop("__name__"), [stamp for stamp, _ in series["values"]]
        values = [float(value) for _, value in series["values"]]
        write_blocks(target, [SeriesBlock(series["metric"], stamps, {name: values})], times)


def test_vmalert_fires_and_resolves_the_same_alerts_as_prometheus(tmp_path):
    """vmalert writes remotely, so each helper series reaches the rules that read it at least one evaluation late."""
    standing = ("xid-79", "row-remap-failure", "lost-device", "thermal-throttling", "flapping-link")
    fleets = [faulty_fleet(*standing)]
    groups = with_short_waits(GROUPS, INTERVAL, faulty_nodes(fleets[0]))
    with ExitStack() as stack:
        config = scraping(fleets[0], stack.enter_context(endpoints.serve(lambda: fleets[-1])))
        servers.write_yaml(tmp_path / "scrape.yaml", config)
        prometheus = stack.enter_context(servers.prometheus(tmp_path / "prometheus"))
        backfill(prometheus.url, fleets[0])
        replay(
            prometheus.url, [g | {"rules": [r for r in g["rules"] if "record" in r]} for g in groups], fleets[0].times
        )
        like, scrape = Prometheus(prometheus.url, 0, 0, 0), [f"-promscrape.config={tmp_path / 'scrape.yaml'}"]
        victoria = stack.enter_context(victoria_metrics(tmp_path / "victoria", like, scrape))
        backfill(victoria.url, fleets[0])
        copy_helper_series(prometheus.url, victoria.url, fleets[0].times)
        victoria.flush()
        prometheus.reconfigure(config | ruling(tmp_path, groups))
        ruler = stack.enter_context(vmalert(tmp_path, victoria.url))

        def both_fire(present, absent=()):
            ours, theirs = active_alerts(prometheus.url), active_alerts(ruler)
            names = {alert["labels"]["alertname"] for alert in ours}
            return names >= set(present) and names.isdisjoint(absent) and identities(ours) == identities(theirs)

        lasting = ["GPUXidFatal", "GPURowRemapFailure", "GPULost", "GPUThrottled", "GPUNVLinkErrors"]
        eventually(lambda: both_fire([*lasting, "DCGMExporterDown"]))
        repaired = replace(fleets[0], faults=tuple(each for each in fleets[0].faults if each.kind != "dead-exporter"))
        fleets.append(repaired.with_faults(parse_fault("uncorrected-ecc@gpu-01", fleets[0], time.time())))
        eventually(lambda: both_fire([*lasting, "GPUUncorrectedECC"], absent=["DCGMExporterDown"]))
        rules = [
            rule for group in json.loads(request(f"{ruler}/api/v1/rules"))["data"]["groups"] for rule in group["rules"]
        ]
        assert [rule["lastError"] for rule in rules if rule["lastError"]] == []
