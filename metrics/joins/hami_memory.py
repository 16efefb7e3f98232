"""The GPU memory that HAMi has promised, against what DCGM sees in use. It needs no HAMi monitor."""

from dashgen import Query, recorded
from dashgen.metrics.dcgm import derived as dcgm
from dashgen.metrics.dcgm import usage
from dashgen.metrics.hami import derived as hami
from dashgen.metrics.hami.devices import INVENTORY


def _as_hami_device(per_gpu: Query) -> Query:
    """DCGM fills just one of its two UUID labels."""
    return per_gpu.label_from("device_uuid", dcgm.GPU, {":?([^:]+):?": "$1"}).max(*hami.DEVICE)


_SIZE = _as_hami_device(usage.MEMORY_USED.per_device() + usage.MEMORY_FREE.per_device()) > 0
_PROMISED = hami.MEMORY_PROMISED > 0
_IN_USE = _as_hami_device(usage.MEMORY_USED.per_device()).only(INVENTORY.info)
RECORDED_USE = recorded("hami_device:memory_used", _IN_USE, "Bytes that DCGM sees in use on HAMi's GPUs.", carry=())

# For each GPU that has a promise and that both report, under HAMi's node and device.
PROMISED = _PROMISED.only(RECORDED_USE)
USED = _PROMISED * 0 + RECORDED_USE
UNUSED = (_PROMISED - RECORDED_USE).apply("clamp_min", 0)
USED_SHARE = 1 / (_PROMISED / RECORDED_USE)

# HAMi's own limit includes the memory scaling, so only DCGM's size shows oversubscription.
SIZE = _PROMISED * 0 + _SIZE
PROMISED_OF_SIZE = _PROMISED / _SIZE
USED_OF_SIZE = USED / _SIZE
