"""Fault codes. The driver has many more than these.

Meanings follow Ascend/mind-cluster's kg-config.json, and actions its device plugin's faultCode.json. `fatal` marks
the codes on which the plugin isolates or resets the chip at once.
"""

from dataclasses import dataclass

from dashgen import hex_text


@dataclass(frozen=True)
class FaultCode:
    value: int
    meaning: str
    action: str
    fatal: bool = False

    @property
    def hex(self) -> str:
        return hex_text(self.value)

    @property
    def text(self) -> str:
        return f"{self.hex}: {self.meaning}"


ROWS_RETIRED = FaultCode(0x80E18401, "16 or more HBM rows retired", "nothing at once")
PORT_DOWN = FaultCode(0x81078603, "port went down", "check the cable and the switch port")
CODES = (
    FaultCode(0x40F84E00, "device heartbeat lost", "reset the chip", fatal=True),
    FaultCode(0x80E00209, "HBM above 95 °C", "check the cooling"),
    FaultCode(0x80E0020B, "HBM fatally hot", "isolate the chip and check the cooling", fatal=True),
    FaultCode(0x80E01801, "uncorrectable HBM error", "restart the job; isolate the chip on a repeat within 24 hours"),
    ROWS_RETIRED,
    FaultCode(0x80E18402, "64 HBM rows retired", "isolate the chip and have it replaced", fatal=True),
    PORT_DOWN,
)
FATAL = tuple(code for code in CODES if code.fatal)
