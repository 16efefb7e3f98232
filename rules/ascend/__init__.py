"""Alerts on Ascend NPUs."""

from dashgen.rules.ascend import availability, faults, links, memory, optics, thermal

ALERTS = (
    *(faults.FATAL_CODE, faults.FAULT_CODE, faults.UNHEALTHY, faults.UNREADABLE),
    *(availability.LOST, availability.ALL_LOST, availability.EXPORTER_DOWN, availability.STALE),
    *(availability.FROZEN, availability.HELPERS_MISSING, availability.ALLOCATED_BUT_IDLE),
    *(memory.UNCORRECTED_ECC, memory.WORN_OUT, memory.PAGES_RETIRED),
    *(thermal.TEMPERATURE, thermal.HBM_TEMPERATURE),
    *(links.LINK_DOWN, links.FLAPPING, links.PROBE_FAILING, links.PORT_ERRORS, links.RETRANSMISSIONS),
    *(links.HCCS_ERRORS, links.SIO_ERRORS),
    *(optics.MODULE_MISSING, optics.RECEIVE_LOW, optics.RECEIVE_VERY_LOW, optics.RECEIVE_HIGH),
    *(optics.SEND_LOW, optics.SEND_HIGH),
)
