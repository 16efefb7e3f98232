"""The least that each vendor's exporter serves for a node of two devices, as (name, labels, value).

`fault` is 1 in the minutes in which device 1 has a fault.
"""


def _target(job, host, port):
    return {"job": job, "instance": f"{host}:{port}", "namespace": "monitoring", "pod": f"{job}-{host}"}


def _dcgm(node, host, fault):
    target = _target("dcgm", host, 9400)
    yield "up", target, 1
    for index in "01":
        gpu = target | {"Hostname": node, "gpu": index, "UUID": f"GPU-{node}-{index}"}
        yield "DCGM_FI_DEV_SM_CLOCK", gpu, 1400
    yield "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", gpu, fault


def _amd(node, host, fault):
    target = _target("amd", host, 5000)
    yield "up", target, 1
    for index in "01":
        gpu = target | {"hostname": node, "gpu_id": index, "serial_number": f"{node}-{index}", "card_model": "MI300X"}
        gpu |= {"gpu_partition_id": "0", "gpu_compute_partition_type": "spx"}
        yield "gpu_total_vram", gpu, 196_592
    yield "gpu_health", gpu, lambda now: 1 - fault(now)


def _ascend(node, host, fault):
    target = _target("ascend", host, 8082)
    yield "up", target, 1
    yield "machine_npu_nums", target, 2
    for index, health in (("0", 1), ("1", lambda now: 1 - fault(now))):
        yield "npu_chip_info_health_status", target | {"id": index, "vdie_id": f"{node}-{index}"}, health


def _neuron(node, host, fault):
    target = _target("neuron", host, 8000)
    yield "up", target, 1
    machine = target | {"instance_id": f"i-{node}", "instance_type": "inf2.24xlarge"}
    yield "neuron_hardware_info", machine | {"neuron_device_count": "2", "neuroncore_per_device_count": "2"}, 1
    for index, count in (("0", 0), ("1", fault)):
        labels = machine | {"neuron_device_index": index, "event_type": "mem_ecc_uncorrected"}
        yield "hardware_ecc_events_total", labels, count


_VENDORS = {"neuron": _neuron, "dcgm": _dcgm, "amd": _amd, "ascend": _ascend}
RESOURCES = {
    "neuron": "aws_amazon_com_neuron",
    "dcgm": "nvidia_com_gpu",
    "amd": "amd_com_gpu",
    "ascend": "huawei_com_Ascend910",
}


def exporter(catalog, node, host, fault=lambda now: 0):
    return list(_VENDORS[catalog](node, host, fault))
