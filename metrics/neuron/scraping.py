"""Where Neuron Monitor answers, and what doctor advises when its data is incomplete."""

from dashgen import Advice, ScrapeTarget

TARGET = ScrapeTarget(
    name="neuron", job="neuron-monitor", namespace="neuron-monitor", pod_labels={"app": "neuron-monitor"}, port=8000
)

ADVICE = Advice(
    not_collected="Add their metric groups to neuron-monitor's configuration file. "
    "The CloudWatch add-on's leaves out the system and runtime CPU metrics.",
    no_workload_labels="On EKS, run neuron-monitor-prometheus.py with --enable-k8s-info (Neuron 2.23 and later).",
)
