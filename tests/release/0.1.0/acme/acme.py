"""A catalog for the exporter of a made-up vendor, Acme, and two additions to the NVIDIA one."""

from grafanalib.core import Target, TimeSeries

from dashgen import (
    Alert,
    Catalog,
    Dashboard,
    Exporter,
    Extension,
    Fleet,
    GrafanalibPanel,
    Graph,
    Level,
    Line,
    Metrics,
    Row,
    Runbook,
    Signals,
    Spelling,
    Stat,
    Threshold,
    dead_targets,
    label,
    units,
)
from dashgen.metrics.dcgm import usage

ACME = Exporter(
    name="acme",
    title="Acme chips",
    vendor="Acme",
    labels=(label("node", "host"), label("device", "chip"), label("model", "sku")),
    prefixes=("acme_",),
)
chip = Metrics(ACME, labels=("host", "chip", "sku"))
BUSY = chip.gauge(
    "acme_busy_percent", units.PERCENT, "Time busy.", renamed=(Spelling("acme_busy_ratio", units.RATIO, since="2.0"),)
)
POWER = chip.gauge("acme_power_milliwatts", units.MILLIWATTS, "Power draw.")
TEMPERATURE = chip.gauge("acme_temperature_celsius", units.CELSIUS, "Core temperature.")

CATALOG = Catalog(
    ACME,
    metrics=(BUSY, POWER, TEMPERATURE),
    markers=(TEMPERATURE,),
    # These put Acme on the fleet dashboard, and give it a node page.
    signals=Signals(
        devices=TEMPERATURE.per_device(),
        utilization=BUSY.per_device(),
        power=POWER.per_device(),
        temperature=TEMPERATURE.per_device(),
    ),
)

TOO_HOT = Alert(
    "AcmeTooHot",
    TEMPERATURE.per_device() > Threshold(90),
    severity="warning",
    summary="Chip {device} of {node} is too hot.",
    description="It is at {value}, above {threshold}. Check the node's fans.",
    runbook=Runbook(
        meaning="The chip is near the temperature at which it slows down.",
        impact="Its jobs will run slower.",
        diagnose=("ipmitool sdr type Fan",),
        remedy="Replace a failed fan, or drain the node.",
        source="Made up, like the vendor.",
    ),
)
EXPORTER_DOWN = Alert(
    "AcmeExporterDown",
    dead_targets(TEMPERATURE),
    severity="warning",
    summary="The Acme exporter at {instance} is not answering.",
    description="No Acme alert can fire for its node. Restart the exporter.",
    runbook=Runbook(
        meaning="Scrapes of a target that lately served Acme metrics are failing.",
        impact="The node's chips are missing from all totals.",
        diagnose=("curl -sS http://<instance>/metrics",),
        remedy="Restart the exporter.",
        source="No threshold.",
    ),
)
GPU_POWER_HIGH = Alert(
    "GPUNodePowerHigh",
    usage.POWER.per_device().sum("node") > Threshold(5000),
    severity="info",
    for_="15m",
    summary="The GPUs of {node} draw more than its budget.",
    description="They draw {value}, above {threshold}. Lower their power limit.",
    runbook=Runbook(
        meaning="The node's GPUs together draw more than the rack was planned for.",
        impact="A breaker may trip if the neighbours do the same.",
        diagnose=("nvidia-smi -q -d POWER",),
        remedy="Lower the limit with `nvidia-smi -pl <watts>`.",
        source="An example of a site's own power budget.",
    ),
)

CHIPS = Fleet((CATALOG,))
OVERVIEW = Dashboard(
    "acme",
    "Acme chips",
    "How busy and how hot the Acme chips are.",
    (
        Row(
            "",
            (
                Stat("Devices", "Chips that report now.", CHIPS.devices()),
                Stat("Utilization", "Mean over chips.", CHIPS.utilization()),
                Graph(
                    "Temperature",
                    "The hottest chip. The dashed line is the alert's threshold.",
                    (Line(CHIPS.temperature(), "hottest"),),
                    levels=(Level(TOO_HOT, "orange"),),
                ),
            ),
        ),
    ),
)
HOST_LOAD = GrafanalibPanel(
    "Host load",
    "The highest load average among all hosts, from node_exporter.",
    TimeSeries(targets=[Target(expr="max(node_load1)", legendFormat="highest")]),
)

EXTENSION = Extension(
    catalogs=(CATALOG,),
    alerts=(TOO_HOT, EXPORTER_DOWN, GPU_POWER_HIGH),
    dashboards=(OVERVIEW,),
    rows={"dcgm": (Row("Hosts", (HOST_LOAD,), collapsed=True),)},
)
