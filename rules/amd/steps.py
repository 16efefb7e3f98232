"""Runbook steps that several AMD alerts share."""

from dashgen.rules import common

KERNEL_LOG = "journalctl -k --since -2h | grep -i amdgpu  # on the node"
ECC = ("amd-smi metric -g <device> --ecc --ecc-blocks", "amd-smi bad-pages -g <device>")

DRAIN = common.drain_step("gpu")
RESET = "stop everything that uses its GPUs and run `amd-smi reset -g <device> --gpureset`, or reboot"
