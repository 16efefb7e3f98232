"""Runbook steps and sources that several Ascend alerts share."""

FIND_NODE = "kubectl get pods -A -o wide | grep <address>  # the node, if the alert names the exporter's address"
FIND_CHIP = "npu-smi info -m  # on the node: the card and chip numbers of <device>"
HEALTH = "npu-smi info -t health -i <card> -c <chip>  # the alarm's level, codes and text"
ECC = "npu-smi info -t ecc -i <card> -c <chip>"
LINK = "hccn_tool -i <device> -link -g"
LINK_HISTORY = "hccn_tool -i <device> -link_stat -g  # when it went up and down"
PORT_COUNTERS = "hccn_tool -i <device> -stat -g"
OPTICS = "hccn_tool -i <device> -optical -g  # readings by lane, and the module's own limits"

DRAIN = "Drain the node (`kubectl drain <name>`)"
RECABLE = "Clean and reseat the fibre at both ends. Then swap the fibre, the module and the switch port, one at a time."

_REPOSITORY = "Ascend/mind-cluster `component/"
FAULT_KNOWLEDGE = f"Huawei's fault descriptions ({_REPOSITORY}ascend-faultdiag`, `kg-config.json`)"
FAULT_HANDLING = f"Huawei's device plugin ({_REPOSITORY}ascend-device-plugin/build`, `faultCode.json` and its kin)"
LINK_LIMITS = f"Huawei's link diagnosis toolkit ({_REPOSITORY}ascend-faultdiag/toolkit_src`, `threshold_config.py`)"
OWN_CHOICE = "No limit from Huawei was found. The threshold and duration are this project's choice."
