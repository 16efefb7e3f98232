"""Runbook steps and sources that several DCGM alerts share."""

from dashgen.rules import common

KERNEL_LOG = "journalctl -k --since -2h | grep -i 'NVRM: Xid'  # on the node"
DIAGNOSTIC = "dcgmi diag -r 3 -i <device>  # on a drained node; takes minutes"
BUG_REPORT = "nvidia-bug-report.sh  # before a reboot clears the evidence"
NVLINK_COUNTERS = (
    "nvidia-smi nvlink -s -i <device>  # link states",
    "nvidia-smi nvlink -e -i <device>  # errors by link",
)

DRAIN = common.drain_step("gpu")
RESET = "stop everything that holds the GPU, dcgm-exporter included, and run `nvidia-smi -r -i <device>`, or reboot"

DCGM_HEALTH = "DCGM's health check (NVIDIA/DCGM `modules/health/DcgmHealthWatch.cpp`, `common/DcgmGPUHardwareLimits.h`)"
RMA_POLICY = (
    "[NVIDIA's RMA policy for row remapping]"
    "(https://docs.nvidia.com/deploy/a100-gpu-mem-error-mgmt/rma-policy-thresholds-for-row-remapping.html)"
)
