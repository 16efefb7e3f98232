"""dcgm-exporter's labels. A version here is the DCGM half of the image tag, or the whole tag from 4.8.4."""

from dashgen import Exporter, Source, label, workload_label

RENAME = "4.9"  # renames most fields, and changes the unit of many

_UNDER_THE_OPERATOR = """Under NVIDIA's GPU Operator the driver's tools are in its driver pod, not on the node:

```sh
pod=$(kubectl get pods -n gpu-operator -l app=nvidia-driver-daemonset --field-selector spec.nodeName=<node> -o name)
kubectl exec -n gpu-operator "$pod" -- nvidia-smi -L
```"""
_BEFORE_A_RESET = """To stop the Operator's exporter for a reset, set this label, and afterwards set it to `true`:

```sh
kubectl label node <node> nvidia.com/gpu.deploy.dcgm-exporter=false --overwrite
```"""


def _old(name: str) -> Source:
    return Source(name, scheme="old-namespace")


EXPORTER = Exporter(
    name="dcgm",
    title="NVIDIA GPUs",
    vendor="NVIDIA",
    labels=(
        label("node", Source("Hostname", until="4.6"), Source("hostname", since="4.6"), exclusive=True),
        label("device", "gpu"),
        label("model", "modelName"),
        label(
            "driver",
            Source("DCGM_FI_DRIVER_VERSION", until=RENAME),
            Source("DCGM_FI_SYSTEM_DRIVER_VERSION", since=RENAME),
            exclusive=True,
        ),
        workload_label("namespace", _old("pod_namespace")),
        workload_label("pod", _old("pod_name")),
        workload_label("container", _old("container_name")),
    ),
    device_key=("UUID", "uuid"),  # the physical GPU, also under MIG; lower case with --use-old-namespace
    part_key=("GPU_I_ID",),
    versions=("3.0.4", "3.3.9", "4.5.2", "4.8.4", "4.9.0"),
    mistaken_versions=("4.7", "4.8.3", "is only the second half of a tag; give the whole tag, such as 4.5.2-4.8.1"),
    prefixes=("DCGM_FI_", "DCGM_EXP_"),
    runbook_notes={"nvidia-smi": _UNDER_THE_OPERATOR, "nvidia-smi -r": _BEFORE_A_RESET},
    repeats="a GPU has one series for each MIG instance, and for each pod or job that shares it",
    labels_since={"pci_bus_id": "3.3.7"},
    options=("xids",),
    optional_labels_since={"pod_uid": "4.4.0"},
)

LABELS = (
    *("gpu", "UUID", "uuid", "device", "modelName", "pci_bus_id", "Hostname", "hostname"),
    *("GPU_I_ID", "GPU_I_PROFILE", "GPU_CI_ID", "vgpu", "hpc_job"),
    *("pod", "namespace", "container", "pod_uid", "pod_name", "pod_namespace", "container_name"),
    *("DCGM_FI_DRIVER_VERSION", "DCGM_FI_SYSTEM_DRIVER_VERSION"),
)
