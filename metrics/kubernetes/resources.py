"""Which of Kubernetes' resources are accelerators. kube-state-metrics writes `_` for their dots, slashes and dashes."""

from dashgen import Selectable

NVIDIA = "nvidia_com_(gpu|gpu_shared|mig_.+)"
AMD = "amd_com_(gpu|.px_nps.+)"
NEURON = "aws_amazon_com_neuron"
ASCEND = "huawei_com_(npu|Ascend.+)"
NEURON_CORE = "aws_amazon_com_neuroncore"  # the same devices once more, in smaller parts
_HAMI_SHARES = ".+_(memory|core)"


def counted(metric: Selectable, *more: str) -> Selectable:
    """The series of resources whose units count as accelerators, and of `more`."""
    return metric.matching(resource="|".join((NVIDIA, AMD, NEURON, ASCEND, *more))).excluding(resource=_HAMI_SHARES)
