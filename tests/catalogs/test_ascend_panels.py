"""Right numbers on a real Prometheus. Each trap has a cluster of its own."""

import random

import pytest

from dashgen.demo.backfill import write_blocks
from dashgen.demo.sim.fleet import SeriesBlock
from tests.support.prometheus import Series, prometheus
from tests.support.site import build, dashboard, only, shown

GIB = 1 << 30
CODES = [1, 0xFFFFFFFF, 0xABCDEF, 0x10000000, *random.Random(73).sample(range(1, 1 << 32), 36)]
FEW_AMONG_MANY = {26: (0, 0, 1 << 32), 27: (0, 2, 0), 28: (1, 1, 0), 29: (0, 0, 0, 50)}


class Stamped(Series):
    """With the exporter's own timestamps: no stale marker follows its last sample."""

    def blocks(self, times):
        for block in super().blocks(times):
            yield SeriesBlock(block.labels, block.times, block.readings, timestamped=True)


def until(seconds, value):
    return lambda time: value if time <= seconds else None


def after(seconds, value):
    return lambda time: value if time > seconds else None


def chip(cluster, readings, device=0, **labels):
    labels = {"cluster": cluster, "job": "j", "instance": "a:8082", "id": str(device), "model_name": "910B3", **labels}
    return [Stamped(name if "npu_" in name else f"npu_chip_{name}", labels, value) for name, value in readings.items()]


def exporter(cluster, instance, alive):
    readings = {"info_health_status": alive(1), "info_power": alive(300)}
    count = Series("machine_npu_nums", {"cluster": cluster, "job": "j", "instance": instance}, alive(1))
    return [count, *chip(cluster, readings, instance=instance)]


def holder(cluster, name, alive, busy, **namespace):
    readings = {"info_health_status": 1, "container_npu_utilization": busy, "info_power": 300}
    return chip(cluster, {metric: alive(value) for metric, value in readings.items()}, pod_name=name, **namespace)


def memory(kind, used, size):
    return {f"info_{kind}used_memory": used, f"info_{kind}total_memory": size}


def power(cluster, model, *addresses):
    for device, address in enumerate(addresses):
        yield from chip(cluster, {"info_power": 100}, device, model_name=model, pcie_bus_info=address)


def counts(uncorrected=0, ever=0, corrected=0, pausing=0):
    ecc = {"double": uncorrected, "total_double": ever, "single": corrected}
    return {f"info_hbm_ecc_{kind}_bit_error_cnt": count for kind, count in ecc.items()} | {
        "mac_rx_pfc_pkt_num": 0,
        "mac_tx_pfc_pkt_num": lambda time: (3600 + time) * pausing,
    }


def everything():
    yield from power("duo", "310P3-Ascend-V1", "01", "01", "02", "02")
    yield from power("duo-5.0", "", "01", "01")
    yield from power("3.0", "", "", "", "")
    yield from power("no-address", "910B3", "", "")
    yield from chip("memory", memory("hbm_", 8192, 32768) | memory("", 1000, 15000), model_name="910A")
    yield from chip("memory", memory("hbm_", 0, 0) | memory("", 4096, 16384), 1, model_name="310P3")
    yield from chip("memory", {"info_hbm_total_memory": 32768} | memory("", 15000, 15000), 2, model_name="910A")
    yield from exporter("moved", "a:8082", lambda value: until(-120, value))
    yield from exporter("moved", "b:8082", lambda value: after(-120, value))
    for cluster, label in (("honor", "namespace"), ("exported", "exported_namespace")):
        own = {"namespace": "npu-exporter", "pod": "exporter"}
        yield from holder(cluster, "w-0", lambda value: until(-120, value), 90, **own | {label: "old"})
        yield from holder(cluster, "w-0", lambda value: after(-120, value), 30, **own | {label: "new"})
    for number, code in enumerate(CODES):
        yield from chip("codes", {f"info_error_code_{number % 10}".removesuffix("_0"): code}, number // 10)
    yield from chip("codes", {"info_error_code": 0}, 9)
    for device, state in enumerate((1, 0, -1, 1)):
        yield from chip("health", {"info_health_status": state}, device)
    yield from chip("health", {"info_error_code": 0x80E18401, "info_error_code_1": 0x80E0020B}, 3)
    yield from chip("health", {"info_error_code": 0x80E18401})
    for device in range(30):
        yield from chip("crowd", counts(*FEW_AMONG_MANY.get(device, ())), device)
    for kind, rate in (("minPcieBw", 1), ("avgPcieBw", 2), ("maxPcieBw", 5)):
        yield from chip("links", {"info_pcie_rx_p_bw": rate}, pcie_bw_type=kind)
    yield from chip(
        "links",
        {
            "info_hccs_statistic_info_crc_err_cnt_3": lambda time: -1 if time % 240 == -120 else 3e6,
            "info_hccs_statistic_info_crc_err_cnt_4": lambda time: 12 if time > -300 else 5,
            "link_speed": 200_000,
            "optical_rx_power_2": 0.7,
            "optical_vcc": 3250,
        },
    )
    for port in "01":
        yield from chip("links", {"info_bandwidth_rx": 1500}, udie="0", port=port)
    yield from chip(
        "links", {"info_rx_fcs_num": lambda time: None if time > -300 else 100 + (time > -450)}, pod_name="a"
    )
    yield from chip("links", {"info_rx_fcs_num": lambda time: None if time <= -300 else 101 + 3 * (time > -60)})
    yield from chip("links", {"vnpu_pod_used_memory": 1 << 20}, v_dev_id="100", pod_name="a")


@pytest.fixture(scope="module")
def show():
    documents = build(only("ascend"))
    with prometheus(span=900) as server:
        times = [server.start + server.step * n for n in range(31)]
        write_blocks(server.url, (block for each in everything() for block in each.blocks(times)), times)

        def show(page, title, cluster, **more):
            return shown(server, dashboard(documents, page), title, cluster=cluster, node="a:8082", **more)

        show.server = server
        yield show


@pytest.mark.parametrize(("cluster", "watts"), [("duo", 200), ("duo-5.0", 100), ("3.0", 300), ("no-address", 200)])
def test_power_counts_each_card_once(show, cluster, watts):
    assert show("ascend", "Power", cluster) == watts


def test_memory_is_hbm_where_there_is_any_and_else_ddr(show):
    assert show("ascend", "Memory used over time", "memory") == 12 * GIB
    assert show("ascend", "Memory used", "memory") == pytest.approx(12 / 48)
    assert show("ascend-node", "Memory used by chip", "memory", by=("device",)) == {"0": 0.25, "1": 0.25}


def test_an_exporter_under_a_new_address_counts_once(show):
    assert show.server.value('count(npu_chip_info_power{cluster="moved"})') == 2
    assert (show("ascend", "Devices", "moved"), show("ascend", "Power", "moved")) == (1, 300)


@pytest.mark.parametrize("cluster", ["honor", "exported"])
def test_a_chip_belongs_only_to_its_newest_pod(show, cluster):
    assert show.server.value(f'count(container_npu_utilization{{cluster="{cluster}"}})') == 2
    assert (show("ascend", "Devices", cluster), show("ascend", "Power", cluster)) == (1, 300)
    assert show("ascend-workloads", "Namespaces", cluster, by=("namespace",)) == {"new": 1}
    assert show("ascend-workloads", "Their utilization", cluster) == pytest.approx(0.3)
    assert show("ascend-workloads", "Chips held", cluster, namespace="old") is None


def test_any_code_in_any_slot_is_shown_in_hex(show):
    expected = {(str(number // 10), f"0x{code:08X}") for number, code in enumerate(CODES)}
    assert show("ascend-node", "Fault codes", "codes", by=("device", "code")).keys() == expected


def test_an_unreadable_chip_still_counts(show):
    assert show("ascend", "Devices", "health") == 4
    assert show("ascend-health", "Unreadable", "health") == 1


def test_quiet_chips_do_not_crowd_out_those_with_a_count_in_a_later_column(show):
    ranks = show("ascend-health", "ECC errors", "crowd", by=("device",))
    assert sorted(ranks, key=ranks.get, reverse=True) == ["28", "27", "26"]
    assert show("ascend-network", "Most paused ports", "crowd", column=2, by=("device",))["29"] == pytest.approx(50)


def test_a_site_without_ports_sees_no_green_zero(show):
    assert show("ascend-network", "Links down", "duo") is None


def test_a_failed_hccs_read_is_no_growth(show):
    assert show("ascend-hardware-node", "HCCS by link", "links", by=("link",)) == {"3": 0, "4": 7}
    assert show("ascend-network", "HCCS errors", "links", by=("link",))["3"] == 0


def test_errors_add_up_across_a_pod_change(show):
    assert show("ascend-ports-node", "Damaged packets", "links") == 4


@pytest.mark.parametrize(
    ("page", "title", "column", "expected"),
    [
        ("ascend-hardware-node", "PCIe in", 0, 2e9),
        ("ascend-ports-node", "Ports", 3, 200e9),
        ("ascend-ports-node", "Port receive rate", 0, 3e9),
        ("ascend-ports-node", "Light by lane", 0, 0.7),
        ("ascend-ports-node", "Optical modules", 2, 3.25),
        ("ascend-node", "vNPUs", 1, GIB),
    ],
)
def test_units(show, page, title, column, expected):
    assert show(page, title, "links", column=column) == pytest.approx(expected)
