"""The reliability page against arithmetic, with Prometheus's own rule engine run over ten days."""

import re
from dataclasses import replace

import pytest

from dashgen.dsl.site import Matcher
from tests.support.alert_cases import promtool_test, series
from tests.support.grafana_queries import queries
from tests.support.prometheus import Series, prometheus
from tests.support.site import build, dashboard, default_build, only, rule_groups, shown

STEP_MINUTES = 4  # of scrapes and evaluations
HOUR = 60 // STEP_MINUTES
DAY = 24 * HOUR
END = 10 * DAY
DCGM = build(only("dcgm"))
PAGE = dashboard(DCGM, "reliability")


def hours(day, first, last):
    return range(day * DAY + first * HOUR, day * DAY + last * HOUR)


# Node a has 4 H100s, and every fifth scrape of it fails. Node b has 2 A100s.
FAULTS = {"a0": [hours(1, 6, 12), hours(4, 6, 12), hours(8, 6, 12)], "b1": [hours(2, 6, 18)], "new": [hours(7, 6, 12)]}
RESTART = DAY + 9 * HOUR  # of a's exporter, at a new address, during the first fault
SILENT = {"a": hours(4, 8, 9), "b": hours(9, 2, 12)}  # a's silence is in its second fault
REPLACED, UPGRADED = 3 * DAY, 5 * DAY  # b's second GPU, and b's driver


def target(node, instance, driver, model, uuids, lifetime):
    def answers(tick):
        return tick not in SILENT[node] and not (node == "a" and tick % 5 == 4)

    def reading(name, labels, value):
        return series(name, labels, lambda tick: value(tick) if tick in lifetime and answers(tick) else None)

    scrape = {"job": "dcgm", "instance": instance}
    yield series("up", scrape, lambda tick: int(answers(tick)) if tick in lifetime else None)
    for index, uuid in enumerate(uuids):
        labels = {"Hostname": node, "gpu": str(index), "UUID": uuid, "modelName": model, **scrape}
        labels["DCGM_FI_DRIVER_VERSION"] = driver
        yield reading("DCGM_FI_DEV_SM_CLOCK", labels, lambda _: 1000)
        faulty = {tick for span in FAULTS.get(uuid, ()) for tick in span}
        yield reading("DCGM_FI_DEV_ROW_REMAP_FAILURE", labels, lambda tick, faulty=faulty: int(tick in faulty))


TARGETS = (
    ("a", "a:1", "550", "H100", ["a0", "a1", "a2", "a3"], range(RESTART)),
    ("a", "a:2", "550", "H100", ["a0", "a1", "a2", "a3"], range(RESTART + 1, END + 1)),
    ("b", "b:1", "535", "A100", ["b0", "b1"], range(REPLACED)),
    ("b", "b:2", "535", "A100", ["b0", "new"], range(REPLACED, UPGRADED)),
    ("b", "b:3", "560", "A100", ["b0", "new"], range(UPGRADED, END + 1)),
)
LATE = (DAY + 6 * HOUR + 1, END)  # from just after the first failure began
EARLY = (0, LATE[0])
DAILY = [(end - 60 * DAY, end) for end in range(0, END, DAY)]  # 60 days make a bar for the day ahead
ASKED = [((0, END), None), ((-END, END), None), (EARLY, None), (LATE, None), ((0, END), "A100")]


def needed_rules(documents, alerts):
    """These alerts and what they and the page read, in the order of their files."""
    rules = [rule for group in rule_groups(documents) for rule in group["rules"]]
    rules = [rule for rule in rules if "record" in rule or rule["alert"] in alerts]
    text = " ".join([*(query.expr for query in queries(PAGE)), *(rule["expr"] for rule in rules if "alert" in rule)])
    read = set()
    while new := set(re.findall(r"dashgen:[\w:]+", text)) - read:
        read |= new
        text = " ".join(rule["expr"] for rule in rules if rule.get("record") in new)
    return [
        rule | {"annotations": {}} if "alert" in rule else rule
        for rule in rules
        if rule.get("record", "") in {"", *read}
    ]


@pytest.fixture(scope="module")
def answer():
    """Gives a panel's column by the labels `by`. Expecting no samples makes promtool print the real ones."""
    asked = {}
    for (start, end), model in (*ASKED, *((span, None) for span in DAILY)):
        for query in queries(PAGE, {"model": model}, range_seconds=(end - start) * STEP_MINUTES * 60):
            if query.kind == "panel" and query.instant != ((start, end) in DAILY):
                asked[start, end, model, query.title, query.ref_id] = query.expr
    checks = [
        {"expr": f'label_replace({expr}, "case", "{case}", "", "")', "eval_time": f"{key[1] * STEP_MINUTES}m"}
        for case, (key, expr) in enumerate(asked.items())
    ]
    inputs = [each.input(END) for arguments in TARGETS for each in target(*arguments)]
    step, rules = f"{STEP_MINUTES}m", needed_rules(DCGM, ("GPURowRemapFailure", "DCGMExporterDown"))
    test = {"interval": step, "input_series": inputs, "promql_expr_test": checks}
    printed = promtool_test(rules, test, step).stderr
    assert "err:" not in printed, printed
    samples = [
        (dict(re.findall(r'(\w+)="([^"]*)"', labels)), float(value))
        for line in re.findall(r"got: (.*)", printed)
        for labels, value in re.findall(r"\{(.*?)\} ([^,\s]+)", line)
    ]

    def find(title, *by, column="A", span=(0, END), model=None):
        case = str(list(asked).index((*span, model, title, column)))
        found = {" ".join(labels[name] for name in by): value for labels, value in samples if labels["case"] == case}
        return found if by else found[""]

    return find


# An alert stands for 15 minutes of an exporter's silence, and a node's last figures for 6 more.
FAULTY_HOURS = {"H100": 18 - 1 + 0.35, "A100": 18}
WATCHED_HOURS = {"H100": 4 * (240 - 1 + 0.35), "A100": 2 * (240 - 10 + 0.1)}


def test_availability_is_the_share_of_watched_hours_without_a_fault(answer):
    faulty, watched = sum(FAULTY_HOURS.values()), sum(WATCHED_HOURS.values())
    assert answer("Hours with a fault") == pytest.approx(faulty, abs=0.25)
    assert answer("Availability") == pytest.approx(1 - faulty / watched, abs=2e-4)
    assert answer("Not watched") == pytest.approx(1 - watched / (6 * 240), abs=5e-4)
    by_model = {model: 1 - FAULTY_HOURS[model] / WATCHED_HOURS[model] for model in FAULTY_HOURS}
    assert answer("By model", "model", column="B") == pytest.approx(by_model, abs=3e-4)
    assert answer("Availability", model="A100") == pytest.approx(by_model["A100"], abs=3e-4)


def test_a_fault_counts_once_through_failed_scrapes_a_restart_and_an_hours_silence(answer):
    assert answer("Failures") == 5
    assert answer("By kind", "alertname") == {"GPURowRemapFailure": 5}
    assert answer("Nodes that fail most", "node") == {"a": 3, "b": 2}
    assert answer("Failures", model="A100") == 2


def test_a_replacement_does_not_inherit_failures(answer):
    assert answer("Devices that fail most", "node", "device", "serial") == {"a 0 a0": 3, "b 1 b1": 1, "b 1 new": 1}


def test_rates_follow_the_driver_of_the_time(answer):
    days = {"550": WATCHED_HOURS["H100"] / 24, "535": 2 * 5, "560": WATCHED_HOURS["A100"] / 24 - 2 * 5}
    failures = {"550": 3, "535": 1, "560": 1}
    assert answer("By driver", "driver") == pytest.approx(days, rel=0.002)
    assert answer("By driver", "driver", column="C") == failures
    rates = {driver: 1000 * failures[driver] / days[driver] for driver in days}
    assert answer("By driver", "driver", column="D") == pytest.approx(rates, rel=0.002)
    assert answer("Per 1,000 device-days") == pytest.approx(5000 / sum(days.values()), rel=0.002)


def test_a_failure_belongs_to_the_one_range_and_bar_in_which_it_began(answer):
    assert (answer("Failures", span=EARLY), answer("Failures", span=LATE)) == (1, 4)
    bars = {
        day: found for day, span in enumerate(DAILY) if (found := answer("Failures by driver", "driver", span=span))
    }
    assert bars == {1: {"550": 1}, 2: {"535": 1}, 4: {"550": 1}, 7: {"560": 1}, 8: {"550": 1}}
    starts = sorted(span.start * STEP_MINUTES * 60_000 for spans in FAULTS.values() for span in spans)
    assert sorted(answer("Latest failures", "serial", "hour").values()) == starts


def test_a_range_longer_than_the_history_says_so_and_changes_no_figure(answer):
    assert answer("Range with data") == pytest.approx(1, abs=0.001)
    assert answer("Range with data", span=(-END, END)) == pytest.approx(0.5, abs=0.001)
    assert answer("Per 1,000 device-days", span=(-END, END)) == pytest.approx(
        answer("Per 1,000 device-days"), rel=0.001
    )


def test_alerts_at_once_are_one_failure_of_the_gravest_kind_and_a_nodes_alert_is_one_too():
    def gpu(node, index):
        labels = {"Hostname": node, "gpu": str(index), "UUID": f"{node}{index}", "modelName": "H100", "instance": node}
        return Series("DCGM_FI_DEV_SM_CLOCK", labels, 1000)

    def alert(name, severity, node, device="", state="firing"):
        labels = {"alertname": name, "severity": severity, "node": node, "device": device, "alertstate": state}
        return Series("ALERTS", labels | {"catalog": "dcgm"} | ({"model": "H100"} if device else {}), [1] * 4)

    stored = [gpu(node, index) for node in "abc" for index in range(2)]
    stored += [alert("GPUMemoryRepairPending", "warning", "a", "0"), alert("GPUXidFatal", "critical", "a", "0")]
    stored += [alert("GPUFabricUnhealthy", "warning", "b"), alert("DCGMExporterFrozen", "warning", "c")]
    stored += [alert("GPUAllocatedButIdle", "info", "c", "0"), alert("GPUThrottled", "warning", "c", "1", "pending")]
    with prometheus(series=stored, rules=[{"name": "g", "rules": needed_rules(DCGM, ())}], span=300) as server:
        assert shown(server, PAGE, "By kind", by=("alertname",)) == {"GPUXidFatal": 1, "GPUFabricUnhealthy": 1}
        assert shown(server, PAGE, "By model", 2, by=("model",)) == {"H100": 2}
        assert shown(server, PAGE, "By driver", 2, by=("driver",)) == {"not reported": 2}


def test_a_failure_counts_although_the_settings_hold_its_alert_back():
    documents = build(replace(only("dcgm"), exclude=((Matcher("node", "=", "lab"),),)))
    labels = {"Hostname": "lab", "gpu": "0", "UUID": "u", "modelName": "H100", "instance": "lab"}
    stored = [Series("DCGM_FI_DEV_SM_CLOCK", labels, 1000), Series("DCGM_FI_DEV_ROW_REMAP_FAILURE", labels, [1] * 4)]
    rules = [{"name": "g", "rules": needed_rules(documents, ("GPURowRemapFailure",))}]
    with prometheus(series=stored, rules=rules, span=300) as server:
        assert server.query("ALERTS") == []
        assert shown(server, PAGE, "Latest failures", by=("alertname", "serial")).keys() == {
            ("GPURowRemapFailure", "u")
        }


@pytest.mark.parametrize(
    ("node", "device", "source", "label"),
    [
        ("h100-02", "7", 'DCGM_FI_DEV_GPU_TEMP_CELSIUS{hostname="h100-02", gpu="7"}', "UUID"),
        ("mi300-01", "7", '{__name__=~".*gpu_total_vram", hostname="mi300-01", gpu_id="7"}', "serial_number"),
        ("mi300-01", "4", '{__name__=~".*gpu_total_vram", hostname="mi300-01", gpu_id="4"}', "serial_number"),
        ("910b-02:8082", "3", 'npu_chip_info_health_status{instance="910b-02:8082", id="3"}', "vdie_id"),
        ("trn1-01:8000", "9", 'neuron_hardware_info{instance="trn1-01:8000"}', "instance_id"),
    ],
)
def test_each_vendors_failed_or_lost_device_has_its_exporters_number(showcase_server, node, device, source, label):
    (number,) = {each["metric"][label] for each in showcase_server.query(source, showcase_server.start)}
    page = dashboard(default_build(), "reliability")
    assert (
        shown(showcase_server, page, "Devices that fail most", by=("node", "device", "serial"))[node, device, number]
        == 1
    )
