"""Runbook steps and sources that several Ascend alerts share."""

from dashgen.rules import common

FIND_NODE = common.FIND_NODE
EXPORTER_LOG = "kubectl logs -n <exporter namespace> <exporter pod> --tail 100"
FIND_CHIP = "npu-smi info -m  # on the node: the card and chip numbers of <device>"
HEALTH = "npu-smi info -t health -i <card> -c <chip>  # the alarm's level, codes and text"
ECC = "npu-smi info -t ecc -i <card> -c <chip>"
LINK = "hccn_tool -i <device> -link -g"
A5_LINK = (
    "hccn_tool -g -link -i <device> -u <udie> -p <port>  # A5 has this form instead",
    "hccn_tool -g -link_stat -i <device> -u <udie> -p <port>  # A5",
)
LINK_HISTORY = "hccn_tool -i <device> -link_stat -g  # when it went up and down"
PORT_COUNTERS = "hccn_tool -i <device> -stat -g"
OPTICS = "hccn_tool -i <device> -optical -g  # readings by lane, and the module's own limits"

DRAIN = f"Drain the node (`{common.DRAIN}`)"
RETURN = "return it to the vendor with its `vdie_id` and the output above"
PORTS_PAGE = "ascend-ports-node"
HARDWARE_PAGE = "ascend-hardware-node"
RECABLE = "Clean and reseat the fibre at both ends. Then swap the fibre, the module and the switch port, one at a time."
RECABLE_OR_RETURN = f"{RECABLE} If the fault stays with the chip, {RETURN}."

_REPOSITORY = "Ascend/mind-cluster `component/"
FAULT_KNOWLEDGE = f"Huawei's fault descriptions ({_REPOSITORY}ascend-faultdiag`, `kg-config.json`)"
FAULT_HANDLING = f"Huawei's device plugin ({_REPOSITORY}ascend-device-plugin/build`, `faultCode.json` and its kin)"
LINK_LIMITS = f"Huawei's link diagnosis toolkit ({_REPOSITORY}ascend-faultdiag/toolkit_src`, `threshold_config.py`)"
OWN_CHOICE = "No limit from Huawei was found. The threshold and duration are this project's choice."
