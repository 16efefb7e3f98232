"""The labels of AMD's device-metrics-exporter."""

from dashgen import Exporter, label, workload_label

_IN_A_POD = """On Kubernetes, `amd-smi` is in the exporter's pod:

```sh
pod=$(kubectl get pods -n kube-amd-gpu -l app.kubernetes.io/name=metrics-exporter \\
  --field-selector spec.nodeName=<node> -o name)
kubectl exec -n kube-amd-gpu "$pod" -- amd-smi list
```"""

EXPORTER = Exporter(
    name="amd",
    title="AMD GPUs",
    vendor="AMD",
    labels=(
        label("node", "hostname"),
        label("device", "gpu_id"),
        label("model", "card_model"),  # a part number; the readable card_series is off under the GPU operator
        label("driver", "driver_version"),
        *map(workload_label, ("namespace", "pod", "container")),
    ),
    part_key=("gpu_partition_id",),
    versions=("1.3.1", "1.4.0", "1.5.1"),
    prefixes=("amd_gpu_", "amd_pcie_"),
    runbook_notes={"amd-smi": _IN_A_POD},
    labels_since={"gpu_partition_id": "1.2"},
    optional_labels_since={"gpu_memory_partition_type": "1.3", "deployment_mode": "1.4.2"},
)

HOST_LABELS = ("hostname", "cluster_name")
GPU_LABELS = (
    *HOST_LABELS,
    *("gpu_id", "gpu_uuid", "serial_number", "card_model", "card_series", "card_vendor"),
    *("gpu_partition_id", "gpu_compute_partition_type", "gpu_memory_partition_type"),
    *("driver_version", "vbios_version", "deployment_mode"),
    *("pod", "pod_uuid", "namespace", "container", "job_id", "job_user", "job_partition", "kfd_process_id"),
)
