"""The GPU memory that HAMi has promised, against what DCGM sees in use. It needs no HAMi monitor."""

from dashgen.metrics.dcgm import derived as dcgm
from dashgen.metrics.dcgm import usage
from dashgen.metrics.hami import derived as hami

# DCGM fills just one of its two UUID labels.
_USED = usage.MEMORY_USED.per_device().label_from("device_uuid", dcgm.GPU, {":?([^:]+):?": "$1"}).max(*hami.DEVICE)
_PROMISED = hami.MEMORY_PROMISED > 0

# For each GPU that has a promise and that both report, under HAMi's node and device.
PROMISED = _PROMISED.only(_USED)
USED = _PROMISED * 0 + _USED
UNUSED = (_PROMISED - _USED).apply("clamp_min", 0)
USED_SHARE = 1 / (_PROMISED / _USED)
