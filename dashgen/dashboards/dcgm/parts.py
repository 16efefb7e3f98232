"""What the GPU dashboards share."""

from dashgen import Fleet, LabelColumn, State, Variable
from dashgen.metrics.dcgm import CATALOG, usage, xid

GPUS = Fleet((CATALOG,))
MODEL = Variable("model", usage.SM_CLOCK)
GPU = LabelColumn("device", "GPU", width=70)
FLAG = {0: State("no", "green"), 1: State("yes", "red")}

_COLORS = {**dict.fromkeys(xid.APPLICATION, "blue"), **dict.fromkeys(xid.FATAL, "red")}
XID_STATES = {
    0: State("none", "green"),
    **{known.code: State(f"{known.code}: {known.name}", _COLORS.get(known, "orange")) for known in xid.XIDS},
}
