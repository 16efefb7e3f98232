"""Labels as AMD's exporter serves them, and Prometheus stores them."""

TARGET = {"job": "gpus", "instance": "10.0.0.1:5000", "namespace": "kube-amd-gpu", "pod": "exporter-1"}


def gpu_labels(gpu_id, serial=None, partition="0", mode="spx", holder="", **more):
    """Without honorLabels. By default a whole GPU whose serial number goes with its index."""
    return {
        **TARGET,
        "hostname": "n1",
        "gpu_id": str(gpu_id),
        "serial_number": f"SN1{gpu_id}" if serial is None else serial,
        "card_model": "102-G30211-0C",
        "gpu_partition_id": str(partition),
        "gpu_compute_partition_type": mode,
        "exported_pod": holder,
        "exported_namespace": holder and "team",
        **more,
    }
