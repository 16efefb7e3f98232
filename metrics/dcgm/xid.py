"""XID codes: what each means and what to do first.

Names and actions follow NVIDIA's XID catalogue of 2025-10-29. It has more codes than are listed here. `cause` is
model-labelled. `fatal` marks the codes that fail DCGM's own health check (modules/health/DcgmHealthWatch.cpp).
"""

from dataclasses import dataclass, replace
from typing import Literal

from dashgen import Site

RESTART_APP = "restart the application"
RESET_GPU = "drain and reset the GPU"
REBOOT_NODE = "drain and reboot the node"
REBOOT_VM = "reboot the virtual machine"
INSPECT = "inspect the hardware"
DIAGNOSE_LINK = "read the kernel log and diagnose the link"
UPDATE = "update the software"
FOLLOW_OTHER = "act on the XID that came with it"
NOTHING = "nothing at once"
LOOK_UP = "look it up in NVIDIA's catalogue"
_STEP_OF_CLASS = {"fatal": "drain the node", "error": "read the kernel log", "application": RESTART_APP}


@dataclass(frozen=True)
class Xid:
    code: int
    name: str
    cause: Literal["application", "driver", "hardware"]
    action: str
    fatal: bool = False


XIDS = (
    Xid(8, "channel timeout", "driver", RESTART_APP),
    Xid(11, "bad command stream", "application", RESTART_APP),
    Xid(13, "graphics engine exception", "application", RESTART_APP),
    Xid(25, "illegal command stream", "application", RESTART_APP),
    Xid(31, "memory page fault", "application", RESTART_APP),
    Xid(32, "corrupt command stream", "driver", RESTART_APP),
    Xid(37, "firmware error", "driver", NOTHING),
    Xid(38, "firmware error", "driver", NOTHING),
    Xid(43, "channel stopped after a software fault", "application", NOTHING),
    Xid(44, "fault in context switch", "driver", NOTHING),
    Xid(45, "cleanup after an earlier error", "application", FOLLOW_OTHER),
    Xid(46, "GPU timeout", "driver", RESET_GPU),
    Xid(48, "double-bit ECC error", "hardware", RESET_GPU, fatal=True),
    Xid(54, "auxiliary power missing", "hardware", INSPECT),
    Xid(62, "micro-controller halt", "hardware", RESET_GPU),
    Xid(63, "row remap or page retirement recorded", "hardware", NOTHING),
    Xid(64, "row remap or page retirement failed", "hardware", RESET_GPU, fatal=True),
    Xid(68, "video decoder exception", "driver", RESTART_APP),
    Xid(69, "graphics engine class error", "application", RESTART_APP),
    Xid(74, "NVLink error", "hardware", DIAGNOSE_LINK, fatal=True),
    Xid(78, "vGPU failed to start", "driver", UPDATE),
    Xid(79, "fallen off the bus", "hardware", REBOOT_NODE, fatal=True),
    Xid(80, "corrupt data sent to the GPU", "driver", RESTART_APP),
    Xid(92, "many single-bit ECC errors", "hardware", NOTHING),
    Xid(93, "InfoROM wear limit", "hardware", NOTHING),
    Xid(94, "contained memory error", "hardware", RESTART_APP),
    Xid(95, "uncontained memory error", "hardware", RESET_GPU, fatal=True),
    Xid(109, "context switch timeout", "driver", RESET_GPU),
    Xid(110, "security fault", "hardware", RESET_GPU),
    Xid(119, "GSP call timeout", "driver", RESET_GPU, fatal=True),
    Xid(120, "GSP error", "driver", RESET_GPU, fatal=True),
    Xid(121, "C2C link error", "hardware", NOTHING),
    Xid(136, "link training failed", "hardware", RESET_GPU),
    Xid(137, "NVLink privilege error", "application", NOTHING),
    Xid(140, "unrecovered ECC error", "hardware", RESET_GPU, fatal=True),
    Xid(143, "GPU failed to initialise", "hardware", RESET_GPU),
    Xid(144, "NVLink 5 SAW error", "hardware", DIAGNOSE_LINK),
    Xid(145, "NVLink 5 RLW error", "hardware", DIAGNOSE_LINK),
    Xid(146, "NVLink 5 TLW error", "hardware", DIAGNOSE_LINK),
    Xid(147, "NVLink 5 TREX error", "hardware", DIAGNOSE_LINK),
    Xid(148, "NVLink 5 NVLPW error", "hardware", DIAGNOSE_LINK),
    Xid(149, "NVLink 5 NETIR error", "hardware", DIAGNOSE_LINK),
    Xid(150, "NVLink 5 MSE error", "hardware", DIAGNOSE_LINK),
    Xid(151, "key rotation error", "driver", REBOOT_VM),
    Xid(154, "recovery action changed", "driver", FOLLOW_OTHER),
    Xid(155, "NVLink software-defined error", "driver", RESET_GPU),
    Xid(156, "resource retired", "hardware", RESET_GPU),
    Xid(157, "resource retirement failed", "hardware", NOTHING),
    Xid(158, "fatal GPU timeout", "hardware", RESET_GPU),
    Xid(160, "memory channel marked for repair", "hardware", NOTHING),
    Xid(161, "memory channel repair failed", "hardware", NOTHING),
    Xid(171, "uncorrectable DRAM error", "hardware", FOLLOW_OTHER),
    Xid(172, "uncorrectable SRAM error", "hardware", FOLLOW_OTHER),
)
_NEEDS_A_RESET = (RESET_GPU, REBOOT_NODE)
FATAL = tuple(xid for xid in XIDS if xid.fatal or (xid.cause == "hardware" and xid.action in _NEEDS_A_RESET))
APPLICATION = tuple(xid for xid in XIDS if xid.cause == "application")


def of_class(name: str, site: Site) -> tuple[Xid, ...]:
    """The listed codes that count as fatal, error or application at a site, which may class any code itself."""
    own = {int(code): chosen for code, chosen in site.catalog("dcgm").options.get("xids", {}).items()}
    usual = {xid.code: "fatal" for xid in FATAL} | {xid.code: "application" for xid in APPLICATION}
    classes = usual | own
    listed = {code: Xid(code, "not catalogued", "driver", LOOK_UP) for code in own}
    for xid in XIDS:  # a moved code's usual step would contradict its new alert
        moved = classes.get(xid.code, "error") != usual.get(xid.code, "error")
        listed[xid.code] = replace(xid, action=_STEP_OF_CLASS[own[xid.code]]) if moved else xid
    return tuple(listed[code] for code in sorted(listed) if classes.get(code, "error") == name)


def any_of(xids: tuple[Xid, ...]) -> str:
    """A regex for these codes. No XID is 0."""
    return "|".join(str(xid.code) for xid in xids) or "0"
