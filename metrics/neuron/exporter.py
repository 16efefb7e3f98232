"""Neuron Monitor's labels. A version here is the Neuron SDK's."""

from dashgen import Exporter, label, workload_label

RENAME = "2.5"  # by this release inference_* had become execution_*

EXPORTER = Exporter(
    name="neuron",
    title="Neuron devices",
    vendor="AWS",
    labels=(
        label("node", "instance", from_target=True),  # the EC2 labels are empty where a pod cannot reach the metadata
        label("device", "neuron_device_index"),
        label("model", "instance_type"),
        label("pod", "pod_name"),
        workload_label("namespace"),
    ),
    versions=("2.4.0", "2.25.0"),
    prefixes=("neuron_", "neuroncore_"),
    repeats="every runtime reports every core, with 0 for those that it does not hold",
)

EC2_LABELS = ("instance_name", "instance_id", "instance_type", "availability_zone", "region", "subnet_id")
POD_LABELS = ("pod_name", "namespace", "container_name")  # with --enable-k8s-info
